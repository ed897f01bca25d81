#include "statistics/partial_counts.cl"
#include "lib/word_formula.cl"

KERNEL count_words(const Grid grid, global uint* restrict partials FORMULA_PARAMETERS) {
  uint count = 0;
  FOR_EACH_PIECE(at) {
    Words words = EVALUATE(at);
#if OVERLAP
    if (at.place.column > 0) words.s0 = 0;
    if (at.place.column + LANES < grid.rowWords) words.s7 = 0;
#endif
    count += count_bits(words);
  }
  WRITE_PARTIAL_COUNT(partials, count);
}
