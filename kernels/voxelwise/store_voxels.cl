#include "lib/voxel_formula.cl"

#ifdef GIVES_MASK
KERNEL compare_voxels(const Grid grid, global uchar* restrict out FORMULA_PARAMETERS) {
  FOR_EACH(octet, 4 * grid.words) out[octet] = EVALUATE(octet).bits;
}
#else
KERNEL compute_voxels(const Grid grid, global float8* restrict out FORMULA_PARAMETERS) {
  FOR_EACH(octet, 4 * grid.words) out[octet] = EVALUATE(octet).value;
}
#endif
