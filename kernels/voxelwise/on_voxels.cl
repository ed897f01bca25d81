#include "voxelwise/outputs.cl"
#include "lib/voxel_formula.cl"

KERNEL compute_voxels(const Grid grid, const uint output, global uint* restrict out FORMULA_PARAMETERS) {
  local uint total;
  uint count = 0;
  BEGIN_FORMULA;
  FOR_EACH(octet, 4 * grid.words) {
    const Octet voxels = EVALUATE(octet);
    if (output == GIVES_IMAGE) {
      ((global float8*)out)[octet] = voxels.value;
    } else if (output == GIVES_MASK) {
      ((global uchar*)out)[octet] = voxels.bits;
    } else {
      count += popcount(voxels.bits);
    }
  }
  write_count(output, count, &total, out);
}
