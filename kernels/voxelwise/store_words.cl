#include "lib/word_formula.cl"

KERNEL mask_logic(const Grid grid, global uint* restrict out FORMULA_PARAMETERS) {
  FOR_EACH_PIECE(at) {
    Words words = EVALUATE(at);
#if OVERLAP
    // The piece before has the first word right, and the next will mend the last.
    if (at.place.column > 0) words.s0 = out[at.word];
#endif
    store_words(grid, out, at, words);
  }
}
