#include "lib/octets.cl"

KERNEL widen(const Grid grid, global const uchar* restrict image, global float8* restrict out) {
  FOR_EACH(octet, 4 * grid.words) out[octet] = load_octet(VOXEL, image, octet);
}
