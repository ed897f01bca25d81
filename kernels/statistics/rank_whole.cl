// Ranks of whole numbers, from the prefix sums of their histogram.
#include "lib/octets.cl"
#include "statistics/rank.cl"

KERNEL rank_by_counts(const Grid grid, global const JOIN(VOXEL, 8) * restrict image, global const uchar* restrict mask,
                      global const uint* restrict below, const int offset, const uint count,
                      global const Real* restrict numbers, const uint correctionSlot, global float8* restrict out) {
  const float correction = float_of(numbers[correctionSlot]);
  FOR_EACH(octet, 4 * grid.words) {
    float8 ranks = -1;
    if (mask[octet] != 0) {
      int bins[8];
      float lanes[8];
      vstore8(convert_int8(image[octet]) + offset, 0, bins);
#pragma unroll
      for (uint lane = 0; lane < 8; ++lane) {
        lanes[lane] = rank_of(below[bins[lane]], below[bins[lane] + 1] - below[bins[lane]], below[count], correction);
      }
      ranks = select(ranks, vload8(0, lanes), unpack_bits(mask[octet]));
    }
    out[octet] = ranks;
  }
}
