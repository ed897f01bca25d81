// The voxels of a mask that have a neighbour outside it.
#include "lib/pieces.cl"

// Across faces, edges and corners; the image's edge is not outside.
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

// Across faces only; the image's edge is outside.
KERNEL find_surface(const Grid grid, global const uint* restrict mask, global uint* restrict surface) {
  FOR_EACH(word, grid.words) {
    const Place at = place_of(grid, word);
    const uint bits = mask[word], row = grid.rowWords, slice = row * grid.height;
    uint inner = bits << 1 | (at.column > 0 ? mask[word - 1] >> 31 : 0);
    inner &= bits >> 1 | (at.column + 1 < row ? mask[word + 1] << 31 : 0);
    inner &= at.y > 0 && at.y + 1 < grid.height ? mask[word - row] & mask[word + row] : 0;
    if (grid.depth > 1) inner &= at.z > 0 && at.z + 1 < grid.depth ? mask[word - slice] & mask[word + slice] : 0;
    surface[word] = bits & ~inner;
  }
}
