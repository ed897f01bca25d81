// The voxels of a mask that have a neighbour outside it.
#include "lib/pieces.cl"

// The image's edge is not outside.
KERNEL find_rim(const Grid grid, global const uint* restrict mask, global uint* restrict rim) {
  FOR_EACH(word, grid.words) {
    const uint bits = mask[word];
    uint outside = 0;
    if (bits != 0) {
      const Piece at = {word, place_of(grid, word)};
      const uint column = at.place.column;
      uint previous = 0, next = 0;
      for (int slices = -1; slices <= 1; ++slices) {
        for (int rows = -1; rows <= 1; ++rows) {
          const uint there = moved(grid, at, 0, rows, slices).word;
          outside |= ~mask[there];
          previous |= column > 0 ? ~mask[there - 1] : 0;
          next |= column + 1 < grid.rowWords ? ~mask[there + 1] : 0;
        }
      }
      outside &= real_bits(grid, column);
      outside |= outside << 1 | outside >> 1 | previous >> 31 | next << 31;
    }
    rim[word] = bits & outside;
  }
}
