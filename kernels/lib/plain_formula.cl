// The formula that only reads an image, of type PLAIN_VOXEL, and a mask.
#define FORMULA_PARAMETERS , global const uchar* restrict plainImage, global const uchar* restrict plainMask
#define WHOLE_FORMULA 0
#define FORMULA_ARGUMENTS , plainImage, plainMask

INLINE Outcome formula(FORMULA_PLACE FORMULA_PARAMETERS) { RETURN(load_octet(PLAIN_VOXEL, plainImage, at), plainMask[at]); }
