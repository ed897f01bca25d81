// The sum over a mask, or with SQUARES that of the squared distances from a mean. With COUNT_ONLY, just the count.
#include "partial_sums.cl"
#include "voxel_formula.cl"

KERNEL sum_voxels(const Grid grid, global double2* restrict partials, global const double* means,
                  const uint meanSlot FORMULA_PARAMETERS) {
  double8 sums = 0;
  uint count = 0;
  FOR_EACH(octet, 4 * grid.words) {
    const Octet voxels = EVALUATE(octet);
    count += popcount(voxels.bits);
#if defined(SQUARES)
    const double8 distance = convert_double8(voxels.value) - means[meanSlot];
    sums += select((double8)0, distance * distance, convert_long8(unpack_bits(voxels.bits)));
#elif !defined(COUNT_ONLY)
    sums += convert_double8(select((float8)0, voxels.value, unpack_bits(voxels.bits)));
#endif
  }
  const double4 four = sums.lo + sums.hi;
  WRITE_PARTIAL_SUM(partials, (four.x + four.y) + (four.z + four.w), (double)count);
}
