// A window starts at a whole word of a row, so a field is cut and put back word by word.

// `size` is the 32-bit words that hold 32 voxels.
KERNEL crop(const Grid window, const Grid whole, const uint4 start, const uint size, global const uint* restrict in,
            global uint* restrict out) {
  const uint shift = 31 - clz(size);
#if CPU_SHAPE
  const uint length = window.rowWords << shift;
#else
  const uint length = 1;
#endif
  FOR_EACH(stretch, (window.words << shift) / length) {
    const uint first = stretch * length;
    const Place at = place_of(window, first >> shift);
    const uint word = ((at.z + start.z) * whole.height + at.y + start.y) * whole.rowWords + at.column + start.x;
    for (uint i = 0; i < length; ++i) out[first + i] = in[(word << shift) + (first & (size - 1)) + i];
  }
}

KERNEL paste(const Grid window, const Grid whole, const uint4 start, const uint outside, global const uint* restrict in,
             global uint* restrict out) {
  FOR_EACH(word, whole.words) {
    const Place at = place_of(whole, word);
    const uint column = at.column - start.x, y = at.y - start.y, z = at.z - start.z;
    const bool isInside = column < window.rowWords && y < window.height && z < window.depth;
    out[word] = isInside ? in[(z * window.height + y) * window.rowWords + column] : outside & real_bits(whole, at.column);
  }
}

// Each group's least indices of a mask's voxels, and the complements of its greatest.
KERNEL bound_mask(const Grid grid, global const uint* restrict mask, global uint8* restrict partials) {
  uint8 bounds = ~0u;
  FOR_EACH(word, grid.words) {
    if (mask[word] == 0) continue;
    const Place at = place_of(grid, word);
    const uint x = 32 * at.column;
    bounds = min(bounds, (uint8)(x + lowest_bit(mask[word]), at.y, at.z, ~(x + 31 - clz(mask[word])), ~at.y, ~at.z, 0, 0));
  }
  local uint8 shared[GROUP];
  REDUCE_GROUP(bounds, shared, min);
  if (get_local_id(0) == 0) partials[get_group_id(0)] = bounds;
}
