// Whole numbers that sort as voxels do, so that a filter picks the same bits on every device: -0 is below 0, and NaN
// comes last. A `flip` of -1 reverses the order, NaN aside; 0 keeps it.
#include "lib/lanes.cl"
#include "lib/voxel_kinds.cl"

#if VOXEL_IS(float)
typedef Ints Keys;

INLINE Ints mirror_negatives(const Ints bits) { return bits ^ (bits >> 31 & INT_MAX); }

INLINE Keys keys_of(const Voxels voxels, const int flip) {
  return mirror_negatives(settled_bits(reinterpret_lanes(int, voxels) ^ (flip & INT_MIN)));
}

INLINE Voxels voxels_of(const Keys keys, const int flip) {
  return reinterpret_lanes(float, keys == NAN_BITS ? keys : mirror_negatives(keys) ^ (flip & INT_MIN));
}
#else
// A CPU compares more narrow lanes at once. A GPU compares only whole registers.
#if CPU_SHAPE
#define KEY VOXEL
#else
#define KEY int
#endif
typedef VECTOR(KEY) Keys;

INLINE Keys keys_of(const Voxels voxels, const int flip) { return convert_lanes(KEY, voxels) ^ (KEY)flip; }
INLINE Voxels voxels_of(const Keys keys, const int flip) { return convert_lanes(VOXEL, keys ^ (KEY)flip); }
#endif
