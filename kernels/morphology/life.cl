// One step of Conway's Life, with each slice a torus. A work-item walks down a strip of rows, so that it adds up each
// row's cells once for the three rows that need them.
#include "morphology/adders.cl"
#include "lib/pieces.cl"

#if CPU_SHAPE
#define LANE_INDEX (uint8)(0, 1, 2, 3, 4, 5, 6, 7)
#else
#define LANE_INDEX 0
#endif

// Cells, and how many of each and its two neighbours in the row are alive.
typedef struct {
  Words cells, ones, twos;
} RowCount;

INLINE RowCount count_row(const Grid grid, global const uint* row, const uint column) {
  const uint last = grid.rowWords - 1, padding = 32 * grid.rowWords - grid.width;
  const uint before = column > 0 ? row[column - 1] : row[last] << padding;
  const uint after = row[column + LANES > last ? 0 : column + LANES];
  const Words cells = load_words(row, column);
  const Words west = cells << 1 | left_words(cells, before) >> 31;
  const Words wrapped = (after & 1) << (31 - padding);
  const Words east = cells >> 1 | (column + LANE_INDEX == last ? wrapped : right_words(cells, after) << 31);
  const RowCount count = {cells, sum_bits(west, cells, east), carry_bits(west, cells, east)};
  return count;
}

// A cell lives if its block of nine holds three, or four with itself among them.
INLINE Words next_cells(const RowCount a, const RowCount b, const RowCount c) {
  const Words ones = sum_bits(a.ones, b.ones, c.ones), carry = carry_bits(a.ones, b.ones, c.ones);
  const Words pairs = sum_bits(a.twos, b.twos, c.twos), quads = carry_bits(a.twos, b.twos, c.twos);
  const Words twos = pairs ^ carry, fours = quads ^ (pairs & carry);
  return (ones & twos & ~fours) | (b.cells & ~ones & ~twos & fours);
}

KERNEL life_step(const Grid grid, global const uint* restrict board, const uint stripRows, global uint* restrict next) {
  const uint columns = (grid.rowWords + LANES - 1) / LANES, strips = (grid.height + stripRows - 1) / stripRows;
  FOR_EACH(item, columns * strips * grid.depth) {
    const uint column = item % columns * LANES, z = item / columns / strips;
    const uint first = item / columns % strips * stripRows, end = min(first + stripRows, grid.height);
#define ROW(y) ((z * grid.height + (y)) * grid.rowWords)
    RowCount above = count_row(grid, board + ROW((first > 0 ? first : grid.height) - 1), column);
    RowCount here = count_row(grid, board + ROW(first), column);
    for (uint y = first; y < end; ++y) {
      const RowCount below = count_row(grid, board + ROW(y + 1 < grid.height ? y + 1 : 0), column);
      const Piece at = {ROW(y) + column, {column, y, z}};
      store_words(grid, next, at, next_cells(above, here, below) & real_words(grid, at));
      above = here;
      here = below;
    }
  }
}
