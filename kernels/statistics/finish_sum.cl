#include "statistics/exact_sum.cl"

// A GPU waits once for so many loads, where their number is fixed.
#define LOADS (CPU_SHAPE ? 1 : 36)
// Each of these sums stays with one word of the tally.
#define SUMS (GROUP > WORDS ? GROUP : WORDS)

// One group. Joins `count` tallies.
KERNEL finish_sum(global const long* restrict partials, const uint count, const uint dividesByCount,
                  global Real* numbers, const uint out) {
  local long shared[SUMS];
  FOR_EACH_IN_GROUP(first, SUMS) {
    long total = 0;
    for (uint block = first; block < count * WORDS; block += LOADS * SUMS) {
#pragma unroll
      for (uint i = 0; i < LOADS; ++i) total += block + i * SUMS < count * WORDS ? partials[block + i * SUMS] : 0;
    }
    shared[first] = total;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  FOR_EACH_IN_GROUP(word, WORDS) {
    long total = 0;
    for (uint i = word; i < SUMS; i += WORDS) total += shared[i];
    shared[word] = total;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) > 0) return;
  long tally[TALLY_WORDS_WITH_SQUARES];
  for (uint word = 0; word < WORDS; ++word) tally[word] = shared[word];
  numbers[out] = SQUARES ? tally_deviation(tally) : tally_sum(tally, dividesByCount);
}
