#include "word_formula.cl"

KERNEL mask_logic(const Grid grid, global uint* restrict out FORMULA_PARAMETERS) {
  FOR_EACH(index, piece_count(grid)) {
    const Piece at = piece_of(grid, index);
    store_words(grid, out, at, EVALUATE(at));
  }
}
