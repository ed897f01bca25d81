// For the preprocessor, which cannot compare type names.
#define VOXEL_IS(type) JOIN(JOIN(SAME_, VOXEL), type)
#define SAME_floatfloat 1
#define SAME_ushortushort 1
