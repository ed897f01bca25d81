#include "lib/voxel_formula.cl"

KERNEL to_labels(const Grid grid, global uint8* restrict out, global uint* refused FORMULA_PARAMETERS) {
  BEGIN_FORMULA;
  FOR_EACH(octet, 4 * grid.words) {
    const Octet voxels = EVALUATE(octet);
    const float8 value = select((float8)0, voxels.value, unpack_bits(voxels.bits)), whole = rint(value);
    // Every writer stores 1.
    if (!all((fabs(value - whole) <= 0.05f) & (whole >= 0) & (whole < 0x1p32f))) racy_store(refused, 1);
    out[octet] = convert_uint8_sat(whole);
  }
}
