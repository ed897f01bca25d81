#include "lib/octets.cl"

KERNEL keep_near_enough(const Grid grid, global const float8* restrict distances, const float furthest,
                        global uchar* restrict out) {
  FOR_EACH(octet, 4 * grid.words) out[octet] = pack_bits(distances[octet] <= furthest) & real_octet_bits(grid, octet);
}
