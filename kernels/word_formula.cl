// A fused chain over masks alone, which may hold `near`. The generated code defines FORMULA_PARAMETERS,
// FORMULA_ARGUMENTS and `Words formula(grid, piece, ...)`.
#include "border.cl"
#include "pieces.cl"

INLINE Words border_words(const Grid grid, const Piece at) {
  uint lanes[LANES];
  for (uint lane = 0; lane < LANES; ++lane) {
    const Place place = {at.place.column + lane, at.place.y, at.place.z};
    lanes[lane] = border_bits(grid, place);
  }
  return load_words(lanes, 0);
}

#define NEAR_ROWS(chain, columns, slices)                                   \
  (chain(grid, moved(grid, at, columns, -1, slices) FORMULA_ARGUMENTS) |    \
   chain(grid, moved(grid, at, columns, 0, slices) FORMULA_ARGUMENTS) |     \
   chain(grid, moved(grid, at, columns, 1, slices) FORMULA_ARGUMENTS))

// Defines `name` as near() of `chain`. Only the bit beside the piece is taken from the words on either side.
#define DEFINE_NEAR(name, chain)                                                                      \
  INLINE Words name##_column(const Grid grid, const Piece at, const int columns FORMULA_PARAMETERS) { \
    const Words slice = NEAR_ROWS(chain, columns, 0);                                                 \
    return grid.depth == 1 ? slice : slice | NEAR_ROWS(chain, columns, -1) | NEAR_ROWS(chain, columns, 1); \
  }                                                                                                   \
  INLINE Words name(const Grid grid, const Piece at FORMULA_PARAMETERS) {                             \
    const Words centre = name##_column(grid, at, 0 FORMULA_ARGUMENTS) & real_words(grid, at);         \
    const uint left = at.place.column > 0 ? first_word(name##_column(grid, at, -1 FORMULA_ARGUMENTS)) : 0; \
    const uint right =                                                                                \
        at.place.column + LANES < grid.rowWords ? first_word(name##_column(grid, at, LANES FORMULA_ARGUMENTS)) : 0; \
    return centre | centre << 1 | centre >> 1 | left_words(centre, left) >> 31 | right_words(centre, right) << 31; \
  }

#include "generated"

#define EVALUATE(at) (formula(grid, at FORMULA_ARGUMENTS) & real_words(grid, at))
