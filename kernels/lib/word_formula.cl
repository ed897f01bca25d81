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

#define NEAR_ROW(chain, columns, rows, slices) chain(grid, moved(grid, at, columns, rows, slices) FORMULA_ARGUMENTS)
#define NEAR_PAIR(chain, columns, rows, slices) \
  (NEAR_ROW(chain, columns, -(rows), -(slices)) | NEAR_ROW(chain, columns, rows, slices))
#define NEAR_DIAGONALS(chain, columns) (NEAR_PAIR(chain, columns, 1, 1) | NEAR_PAIR(chain, columns, -1, 1))

// A CPU's pieces overlap by two words where the chain has a `near`, and their outer words are dropped. That costs less
// than computing the words on either side, as a GPU does.
#if CPU_SHAPE
#define WORD_BESIDE(isThere, word) 0
#else
#define WORD_BESIDE(isThere, word) ((isThere) ? (word) : 0)
#endif

// Defines `name` as near() of `chain` with n neighbours. A voxel has three neighbours in each row of `wide`, and one
// in each row of `straight`.
#define DEFINE_NEAR(name, chain, n)                                                                                  \
  INLINE Words name##_wide(const Grid grid, const Piece at, const int columns FORMULA_PARAMETERS) {                  \
    Words rows = NEAR_ROW(chain, columns, 0, 0);                                                                     \
    if (n > 6) rows |= NEAR_PAIR(chain, columns, 1, 0);                                                              \
    if (n <= 8 || grid.depth == 1) return rows;                                                                      \
    if (n == 26) rows |= NEAR_DIAGONALS(chain, columns);                                                             \
    return rows | NEAR_PAIR(chain, columns, 0, 1);                                                                   \
  }                                                                                                                  \
  INLINE Words name(const Grid grid, const Piece at FORMULA_PARAMETERS) {                                            \
    const Words wide = name##_wide(grid, at, 0 FORMULA_ARGUMENTS) & real_words(grid, at);                            \
    const uint left = WORD_BESIDE(at.place.column > 0, name##_wide(grid, at, -1 FORMULA_ARGUMENTS));                 \
    const uint right = WORD_BESIDE(at.place.column + 1 < grid.rowWords, name##_wide(grid, at, 1 FORMULA_ARGUMENTS)); \
    Words straight = 0;                                                                                              \
    if (n <= 6) straight = NEAR_PAIR(chain, 0, 1, 0);                                                                \
    if (n == 6 && grid.depth > 1) straight |= NEAR_PAIR(chain, 0, 0, 1);                                             \
    if (n == 18 && grid.depth > 1) straight = NEAR_DIAGONALS(chain, 0);                                              \
    return straight | wide | wide << 1 | wide >> 1 | left_words(wide, left) >> 31 | right_words(wide, right) << 31;  \
  }

#include "generated"

#define EVALUATE(at) (formula(grid, at FORMULA_ARGUMENTS) & real_words(grid, at))

#if CPU_SHAPE
#define OVERLAP (HAS_NEAR ? 2 : 0)
#define FOR_EACH_PIECE(at)                                                    \
  FOR_EACH(row, grid.height* grid.depth)                                      \
  for (Piece at = {row * grid.rowWords, place_of(grid, row * grid.rowWords)}; \
       at.place.column == 0 || at.place.column + OVERLAP < grid.rowWords;     \
       at.word += LANES - OVERLAP, at.place.column += LANES - OVERLAP)
#else
#define OVERLAP 0
#define FOR_EACH_PIECE(at) \
  FOR_EACH(index, grid.words) for (Piece at = piece_of(grid, index); at.word == index; ++at.word)
#endif
