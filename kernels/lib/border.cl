// A grid on which no slice is first or last.
INLINE Grid one_slice(Grid grid) {
  grid.depth = 1;
  return grid;
}

// The voxels of a word that are first or last along some axis. The padding is not masked.
INLINE uint border_bits(const Grid grid, const Place at) {
  const bool endRow = at.y == 0 || at.y + 1 == grid.height;
  const bool endSlice = grid.depth > 1 && (at.z == 0 || at.z + 1 == grid.depth);
  if (endRow || endSlice) return ~0u;
  return (at.column == 0 ? 1 : 0) | (at.column + 1 == grid.rowWords ? 1u << (grid.width - 1) % 32 : 0);
}
