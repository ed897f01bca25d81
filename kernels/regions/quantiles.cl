// Finds the key of a given rank three bits at a time, by counting the values up to each of eight bounds.
#include "regions/samples.cl"
#include "statistics/ranked.cl"

// Only NaN's key is above it.
#define LAST_NUMBER_KEY 0xff800000u

INLINE uint keys_up_to(global const uint* sorted, const uint count, const uint key) {
  uint low = 0;
  for (uint high = count; low < high;) {
    const uint middle = low + (high - low) / 2;
    if (sorted[middle] <= key) low = middle + 1;
    else high = middle;
  }
  return low;
}

typedef struct {
  Sample added, removed;
  uint sides;
  global const uint* outerKeys;
  uint outerCount;
} Values;

static uint8 counts_up_to(const Grid grid, const Values values, const uint slot, const Team team, const uint8 bounds,
                          local uint8* shared) {
  uint8 counts = 0;
  for (uint side = 0; side < values.sides; ++side) {
    const Sample sample = side ? values.removed : values.added;
    FOR_EACH_VALUE(sample, counts += as_uint8(bounds >= (isnan(value) ? ~0u : ordered_key(value))) & (side ? ~0u : 1u));
  }
  if (values.sides > 1 && team.lane == 0) {
    uint lanes[8];
    vstore8(bounds, 0, lanes);
    for (uint lane = 0; lane < 8; ++lane) lanes[lane] = keys_up_to(values.outerKeys, values.outerCount, lanes[lane]);
    counts += vload8(0, lanes);
  }
  REDUCE_TEAM(counts, shared, PLUS);
  return counts;
}

INLINE void find_quantile(const Grid grid, const Values values, const uint slot, const Team team, const Real q,
                          local uint8* shared, global Real* out) {
  const uint count = counts_up_to(grid, values, slot, team, (uint8)LAST_NUMBER_KEY, shared).s0;
  const Position position = position_of(q, count);
  const uint before = position.rank;
  uint low = 0, key = 0;
  for (uint rank = before; count > 0 && rank < before + (is_zero(position.share) ? 1 : 2); ++rank) {
    key = 0;
    for (int shift = 30; shift >= 0; shift -= 3) {
      // The first round has only two bits, and its upper four bounds repeat the lower.
      const uint8 bounds = key + ((uint8)(1, 2, 3, 4, 5, 6, 7, 8) << shift) - 1;
      const uint tooLow = pack_bits(counts_up_to(grid, values, slot, team, bounds, shared) <= rank);
      key += lowest_bit(~tooLow) << shift;
    }
    if (rank == before) low = key;
  }
  if (team.lane == 0) out[slot] = count == 0 ? real_of_float(NAN) : between_keys(low, key, position.share);
}

KERNEL quantile_regions(SAMPLE_PARAMETERS, global const uint* outerOffsets, global const uint* outerKeys, const Real q) {
  local uint8 shared[GROUP];
  DECLARE_SAMPLES;
  const Values values = {added, removed, sides, outerKeys, sides > 1 ? outerOffsets[grid.words] : 0};
  FOR_EACH_REGION(slots, SAMPLE_COUNT, find_quantile(grid, values, slot, team, q, shared, out));
}
