// Ranks of floats, with no sort: the distinct keys are numbered in order, and each number's voxels are counted.
//
// A tree of bits does the numbering. Its top level has a bit for each value of a key's first 22 bits. Each set bit has
// a word in the next level, in order, for the next five bits, and likewise again. The set bits before one, by a
// prefix sum, say which word is its own. Each voxel keeps its place in the tree where its rank will be.
#include "lib/octets.cl"
#include "statistics/rank.cl"

#define LEVELS 3
#define NO_PLACE (~0u)
// Values that a group counts in local memory.
#define WINDOW (CPU_SHAPE ? 8192 : 4096)
#define FOR_EACH_LANE(lane) _Pragma("unroll") for (uint lane = 0; lane < 8; ++lane)

INLINE uint bit_at(const uint key, const uint level) { return 1u << (key >> 5 * (LEVELS - 1 - level)) % 32; }

// Gives an octet's keys, and moves its places on to `level` from the one above.
INLINE void step_down(global const float8* image, const uint octet, const uint inside, const uint level,
                      global const uint* above, global const uint* sums, global uint8* places, uint* keys, uint* place) {
  const float8 values = image[octet];
  const uint8 bits = as_uint8(values) & as_uint8(values != 0), all = bits ^ (as_uint8(as_int8(bits) >> 31) | 0x80000000u);
  vstore8(all, 0, keys);
  vstore8(level > 1 ? places[octet] : all >> 15 | ~as_uint8(unpack_bits(inside) & values == values), 0, place);
  if (level == 0) return;
  FOR_EACH_LANE(lane) {
    // Loading whether or not a voxel is there costs less than a branch.
    const uint word = place[lane] == NO_PLACE ? 0 : place[lane];
    const uint next = sums[word] + popcount(above[word] & (bit_at(keys[lane], level - 1) - 1));
    place[lane] = place[lane] == NO_PLACE ? NO_PLACE : next;
  }
  places[octet] = vload8(0, place);
}

KERNEL descend(const Grid grid, global const float8* restrict image, global const uchar* restrict mask, const uint level,
               global const uint* restrict above, global const uint* restrict sums, global uint* words,
               global uint8* restrict places) {
  FOR_EACH(octet, 4 * grid.words) {
    if (mask[octet] == 0) continue;
    uint keys[8], place[8];
    step_down(image, octet, mask[octet], level, above, sums, places, keys, place);
    FOR_EACH_LANE(lane) {
      // Bits are only set, so a stale word costs no more than a needless atomic.
      const uint bit = bit_at(keys[lane], level);
      if (place[lane] != NO_PLACE && (racy_load(words + place[lane]) & bit) == 0) atomic_or(words + place[lane], bit);
    }
  }
}

INLINE void count_into(local uint* window, global uint* counts, const uint place, const uint voxels) {
  if (place < WINDOW) {
    local_add(window + place, voxels);
  } else if (place != NO_PLACE) {
    atomic_add(counts + place, voxels);
  }
}

KERNEL count_values(const Grid grid, global const float8* restrict image, global const uchar* restrict mask,
                    global const uint* restrict above, global const uint* restrict sums, global const uint* restrict totals,
                    global uint* counts, global uint8* restrict places) {
  local uint window[WINDOW];
  const uint used = min(totals[LEVELS], (uint)WINDOW);
  FOR_EACH_IN_GROUP(i, used) window[i] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  // Equal neighbours are added up first, so that flat regions do not queue at one counter.
  uint last = NO_PLACE, voxels = 0;
  FOR_EACH(octet, 4 * grid.words) {
    if (mask[octet] == 0) continue;
    uint keys[8], place[8];
    step_down(image, octet, mask[octet], LEVELS, above, sums, places, keys, place);
    FOR_EACH_LANE(lane) {
      if (place[lane] != last) count_into(window, counts, last, voxels), last = place[lane], voxels = 0;
      ++voxels;
    }
  }
  count_into(window, counts, last, voxels);
  barrier(CLK_LOCAL_MEM_FENCE);
  FOR_EACH_IN_GROUP(i, used) {
    if (window[i] > 0) atomic_add(counts + i, window[i]);
  }
}

KERNEL rank_values(const Grid grid, global const uchar* restrict mask, global const uint* restrict below,
                   global const uint* restrict totals, global const Real* restrict numbers, const uint correctionSlot,
                   global uint8* restrict places) {
  const float correction = float_of(numbers[correctionSlot]);
  FOR_EACH(octet, 4 * grid.words) {
    float ranks[8] = {-1, -1, -1, -1, -1, -1, -1, -1};
    if (mask[octet] != 0) {
      uint place[8];
      vstore8(places[octet], 0, place);
      FOR_EACH_LANE(lane) {
        const uint at = place[lane] == NO_PLACE ? 0 : place[lane];
        const float rank = rank_of(below[at], below[at + 1] - below[at], totals[LEVELS + 1], correction);
        ranks[lane] = place[lane] == NO_PLACE ? -1 : rank;
      }
    }
    places[octet] = as_uint8(vload8(0, ranks));
  }
}
