#include "lib/exact.cl"
#include "lib/octets.cl"

KERNEL clear_tally(const Grid grid, global ulong8* out) { FOR_EACH(octet, 4 * grid.words) out[octet] = 0; }

KERNEL add_to_tally(const Grid grid, global const Real8* restrict sums, global const uchar* restrict image,
                    global Real8* restrict out) {
  FOR_EACH(octet, 4 * grid.words) out[octet] = plus_each(sums[octet], real_of_each(8, load_octet(VOXEL, image, octet)));
}

KERNEL share_of_tally(const Grid grid, global const Real8* restrict sums, global const Real* numbers,
                      const uint divisor, global float8* restrict out) {
  FOR_EACH(octet, 4 * grid.words) out[octet] = float_of_each(8, over_each(sums[octet], repeated(numbers[divisor])));
}
