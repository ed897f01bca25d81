#include "partial_sums.cl"
#include "word_formula.cl"

KERNEL count_words(const Grid grid, global double2* restrict partials FORMULA_PARAMETERS) {
  uint count = 0;
  FOR_EACH(index, piece_count(grid)) {
    const Piece at = piece_of(grid, index);
    count += count_bits(EVALUATE(at));
  }
  WRITE_PARTIAL_SUM(partials, 0.0, (double)count);
}
