// Ranks of floats, by searching their sorted keys.
#include "lib/octets.cl"
#include "statistics/rank.cl"

// The index says where the keys with each value of the top bits start. NaN has the last value to itself.
#define CELL_SHIFT (32 - cellBits)
#define NAN_CELL ((1u << cellBits) - 1)

INLINE uint first_at_least(global const uint* keys, uint low, uint high, const uint key) {
  while (low < high) {
    const uint middle = low + (high - low) / 2;
    if (keys[middle] < key) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

KERNEL index_keys(const Grid grid, global const uint* restrict offsets, global const uint* restrict keys, const uint cellBits,
                  global uint* restrict index) {
  FOR_EACH(cell, NAN_CELL + 1) index[cell] = first_at_least(keys, 0, offsets[grid.words], cell << CELL_SHIFT);
}

KERNEL rank_by_search(const Grid grid, global const float* restrict image, global const uint* restrict mask,
                      global const uint* restrict keys, const uint cellBits, global const uint* restrict index,
                      global const double* restrict numbers, const uint correctionSlot, global float* restrict out) {
  FOR_EACH(voxel, 32 * grid.words) {
    float rank = -1;
    if ((mask[voxel / 32] >> voxel % 32 & 1) && !isnan(image[voxel])) {
      const uint key = ordered_key(image[voxel]), end = index[(key >> CELL_SHIFT) + 1];
      const uint below = first_at_least(keys, index[key >> CELL_SHIFT], end, key);
      const uint above = below + 1 == end || keys[below + 1] != key ? below + 1 : first_at_least(keys, below + 2, end, key + 1);
      rank = rank_of(below, above - below, index[NAN_CELL], numbers[correctionSlot]);
    }
    out[voxel] = rank;
  }
}
