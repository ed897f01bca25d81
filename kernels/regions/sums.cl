#include "lib/ranges.cl"
#include "regions/samples.cl"
#include "statistics/exact_sum.cl"

INLINE void add_to(long* tally, const uint firstWord, const uint place, const long amount) {
  const int3 pieces = tally_pieces(amount, place);
  tally[firstWord + place / 32] += pieces.x;
  tally[firstWord + place / 32 + 1] += pieces.y;
  tally[firstWord + place / 32 + 2] += pieces.z;
}

INLINE void add_float(long* tally, const uint bits, const long sign, const bool ofSquares) {
  if ((bits & INT_MAX) >= 0x7f800000) {
    tally[TALLY_ABOVE] += bits != 0xff800000 ? sign : 0;
    tally[TALLY_BELOW] += bits != 0x7f800000 ? sign : 0;
    return;
  }
  const long significand = significand_of(bits);
  add_to(tally, TALLY_SUM, place_of_float(bits), sign * significand);
  if (ofSquares) add_to(tally, TALLY_SQUARES, 2 * place_of_float(bits), sign * significand * significand);
}

INLINE void tally_sample(const Grid grid, const Sample sample, const uint slot, const Team team, const long sign,
                         const bool ofSquares, long* tally) {
  if (team.lane == 0) tally[TALLY_COUNT] += sign * member_count(sample.members, slot);
  if (sample.encoding.bytes == 4 || (sample.encoding.bytes == 0 && ofSquares)) {
    FOR_EACH_VALUE(sample, add_float(tally, as_uint(value), sign, ofSquares));
    return;
  }
  // The squares of 16-bit values add up to less than 2^63.
  long sum = 0;
  ulong squares = 0;
  FOR_EACH_VALUE(sample, (sum += (int)value, squares += (long)(int)value * (int)value));
  add_to(tally, TALLY_SUM, 149, sign * sum);
  if (ofSquares) add_to(tally, TALLY_SQUARES, 298, sign * (long)squares);
}

INLINE void sum_region(const Grid grid, const Sample added, const Sample removed, const uint sides, const uint slot,
                       const Team team, global const long* outer, const bool dividesByCount, const bool ofSquares,
                       local long* shared, global Real* out) {
  const uint words = ofSquares ? TALLY_WORDS_WITH_SQUARES : TALLY_SQUARES;
  long tally[TALLY_WORDS_WITH_SQUARES];
  for (uint word = 0; word < words; ++word) tally[word] = sides > 1 && team.lane == 0 ? outer[word] : 0;
  for (uint side = 0; side < sides; ++side) tally_sample(grid, side ? removed : added, slot, team, side ? -1 : 1, ofSquares, tally);
  for (uint word = 0; team.size > 1 && word < words; ++word) REDUCE_GROUP(tally[word], shared, PLUS);
  if (team.lane == 0) out[slot] = ofSquares ? tally_deviation(tally) : tally_sum(tally, dividesByCount);
}

KERNEL sum_regions(SAMPLE_PARAMETERS, global const long* outer, const uint dividesByCount, const uint ofSquares) {
  local long shared[GROUP];
  DECLARE_SAMPLES;
  FOR_EACH_REGION(slots, SAMPLE_COUNT,
                  sum_region(grid, added, removed, sides, slot, team, outer, dividesByCount, ofSquares, shared, out));
}

// Leaves the sum of `count` tallies in the first.
KERNEL join_tallies(global long* partials, const uint count, const uint words) {
  FOR_EACH(word, words) {
    long total = 0;
    for (uint i = 0; i < count; ++i) total += partials[i * words + word];
    partials[word] = total;
  }
}

INLINE void find_end(const Grid grid, const Sample sample, const uint slot, const Team team, const bool highest,
                     local float2* shared, global Real* out) {
  float2 range = EMPTY_RANGE;
  FOR_EACH_VALUE(sample, range = (float2)(value < range.x ? value : range.x, value > range.y ? value : range.y));
  REDUCE_TEAM(range, shared, join_ranges);
  if (team.lane == 0) out[slot] = real_of_float(end_of_range(range, highest));
}

KERNEL range_regions(SAMPLE_PARAMETERS, const uint highest) {
  local float2 shared[GROUP];
  DECLARE_SAMPLES;
  FOR_EACH_REGION(slots, SAMPLE_COUNT, find_end(grid, added, slot, team, highest, shared, out));
}
