#include "lib/octets.cl"

KERNEL clear_tally(const Grid grid, global double8* out) { FOR_EACH(octet, 4 * grid.words) out[octet] = 0; }

KERNEL add_to_tally(const Grid grid, global const double8* restrict sums, global const uchar* restrict image,
                    global double8* restrict out) {
  FOR_EACH(octet, 4 * grid.words) out[octet] = sums[octet] + convert_double8(load_octet(VOXEL, image, octet));
}

KERNEL share_of_tally(const Grid grid, global const double8* restrict sums, global const double* numbers,
                      const uint divisor, global float8* restrict out) {
  FOR_EACH(octet, 4 * grid.words) out[octet] = convert_float8(sums[octet] / numbers[divisor]);
}
