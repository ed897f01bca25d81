#include "statistics/exact_sum.cl"

// One group. Joins `count` tallies of `words` words.
KERNEL finish_sum(global const long* restrict partials, const uint count, const uint words, const uint dividesByCount,
                  const uint ofSquares, global double* numbers, const uint out) {
  // Each of these sums stays with one word of the tally.
  local long shared[GROUP > TALLY_WORDS_WITH_SQUARES ? GROUP : TALLY_WORDS_WITH_SQUARES];
  const uint sums = max((uint)GROUP, words);
  FOR_EACH_IN_GROUP(first, sums) {
    long total = 0;
#pragma unroll 8
    for (uint i = first; i < count * words; i += sums) total += partials[i];
    shared[first] = total;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  FOR_EACH_IN_GROUP(word, words) {
    long total = 0;
    for (uint i = word; i < sums; i += words) total += shared[i];
    shared[word] = total;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) > 0) return;
  long tally[TALLY_WORDS_WITH_SQUARES];
  for (uint word = 0; word < words; ++word) tally[word] = shared[word];
  numbers[out] = ofSquares ? tally_deviation(tally) : tally_sum(tally, dividesByCount);
}
