#include "statistics/partial_counts.cl"
#include "lib/voxel_formula.cl"

KERNEL count_voxels(const Grid grid, global uint* restrict partials FORMULA_PARAMETERS) {
  uint count = 0;
  FOR_EACH(octet, 4 * grid.words) count += popcount(EVALUATE(octet).bits);
  WRITE_PARTIAL_COUNT(partials, count);
}
