// How many neighbours each voxel has in a mask: counted for a word at a time in five planes of bits, then unpacked.
#include "morphology/adders.cl"
#include "lib/octets.cl"

// A GPU counts a word again for each octet, as that keeps its writes side by side.
#define OCTETS (CPU_SHAPE ? 4 : 1)

KERNEL count_neighbours(const Grid grid, global const uint* restrict mask, global float8* restrict out) {
  FOR_EACH(item, grid.words * (4 / OCTETS)) {
    const uint word = item * OCTETS / 4;
    const Place at = place_of(grid, word);
    uint ones = 0, twos = 0, fours = 0, eights = 0, sixteens = 0;
    for (uint z = max(at.z, 1u) - 1; z <= min(at.z + 1, grid.depth - 1); ++z) {
      for (uint y = max(at.y, 1u) - 1; y <= min(at.y + 1, grid.height - 1); ++y) {
        const uint from = (z * grid.height + y) * grid.rowWords + at.column, bits = mask[from];
        const uint west = bits << 1 | (at.column > 0 ? mask[from - 1] >> 31 : 0);
        const uint east = bits >> 1 | (at.column + 1 < grid.rowWords ? mask[from + 1] << 31 : 0);
        const uint middle = from == word ? 0 : bits;
        const uint one = sum_bits(west, middle, east), two = carry_bits(west, middle, east);
        const uint four = carry_bits(twos, two, ones & one);
        sixteens |= eights & fours & four;
        eights ^= fours & four;
        fours ^= four;
        twos = sum_bits(twos, two, ones & one);
        ones ^= one;
      }
    }
    for (uint octet = item * OCTETS; octet < (item + 1) * OCTETS; ++octet) {
#define PLANE(bits, value) (unpack_bits((bits) >> 8 * (octet % 4)) & (value))
      const int8 count = PLANE(ones, 1) | PLANE(twos, 2) | PLANE(fours, 4) | PLANE(eights, 8) | PLANE(sixteens, 16);
      out[octet] = convert_float8(count);
    }
  }
}
