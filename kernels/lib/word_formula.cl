// A fused chain over masks alone, which may hold `near`. The generated code defines FORMULA_PARAMETERS,
// FORMULA_ARGUMENTS, HAS_NEAR and `Words formula(grid, piece, ...)`.
#include "lib/border.cl"
#include "lib/pieces.cl"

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

// A CPU's pieces overlap by two words where the chain has a `near`, and their outer words are dropped. That costs less
// than computing the words on either side, as a GPU does.
#if CPU_SHAPE
#define WORD_BESIDE(isThere, word) 0
#else
#define WORD_BESIDE(isThere, word) ((isThere) ? (word) : 0)
#endif

// Defines `name` as near() of `chain`.
#define DEFINE_NEAR(name, chain)                                                                      \
  INLINE Words name##_column(const Grid grid, const Piece at, const int columns FORMULA_PARAMETERS) { \
    const Words slice = NEAR_ROWS(chain, columns, 0);                                                 \
    return grid.depth == 1 ? slice : slice | NEAR_ROWS(chain, columns, -1) | NEAR_ROWS(chain, columns, 1); \
  }                                                                                                   \
  INLINE Words name(const Grid grid, const Piece at FORMULA_PARAMETERS) {                             \
    const Words centre = name##_column(grid, at, 0 FORMULA_ARGUMENTS) & real_words(grid, at);         \
    const uint left = WORD_BESIDE(at.place.column > 0, name##_column(grid, at, -1 FORMULA_ARGUMENTS)); \
    const uint right = WORD_BESIDE(at.place.column + 1 < grid.rowWords, name##_column(grid, at, 1 FORMULA_ARGUMENTS)); \
    return centre | centre << 1 | centre >> 1 | left_words(centre, left) >> 31 | right_words(centre, right) << 31; \
  }

#include "generated"

#define EVALUATE(at) (formula(grid, at FORMULA_ARGUMENTS) & real_words(grid, at))

#if CPU_SHAPE
#define OVERLAP (HAS_NEAR ? 2 : 0)
#define FOR_EACH_PIECE(at)                                                        \
  FOR_EACH(row, grid.height * grid.depth)                                         \
  for (Piece at = {row * grid.rowWords, place_of(grid, row * grid.rowWords)};     \
       at.place.column == 0 || at.place.column + OVERLAP < grid.rowWords;         \
       at.word += LANES - OVERLAP, at.place.column += LANES - OVERLAP)
#else
#define OVERLAP 0
#define FOR_EACH_PIECE(at) \
  FOR_EACH(index, grid.words) for (Piece at = piece_of(grid, index); at.word == index; ++at.word)
#endif
