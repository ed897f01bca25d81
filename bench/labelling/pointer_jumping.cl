// Labelling by pointer jumping. A label is one more than the index of a voxel of the same component, or 0 outside the
// mask. Labels only grow, until a component has its last voxel's. Rows are not padded.

INLINE uint greatest_around(const Grid grid, global const uint* labels, const uint voxel) {
  const uint x = voxel % grid.width, y = voxel / grid.width % grid.height, z = voxel / grid.width / grid.height;
  const uint left = max(x, 1u) - 1, right = min(x + 1, grid.width - 1);
  uint greatest = 0;
  for (uint k = max(z, 1u) - 1; k <= min(z + 1, grid.depth - 1); ++k) {
    for (uint j = max(y, 1u) - 1; j <= min(y + 1, grid.height - 1); ++j) {
      global const uint* const row = labels + (k * grid.height + j) * grid.width;
      greatest = max(max(greatest, row[x]), max(row[left], row[right]));
    }
  }
  return greatest;
}

#define FOR_EACH_VOXEL(voxel) FOR_EACH(voxel, grid.width * grid.height * grid.depth)

KERNEL start(const Grid grid, global const uchar* restrict mask, global uint* restrict labels) {
  FOR_EACH_VOXEL(voxel) labels[voxel] = mask[voxel] ? voxel + 1 : 0;
}

// Each voxel takes the greatest label around the voxel that it points to.
KERNEL jump(const Grid grid, global const uint* restrict labels, global uint* restrict next) {
  FOR_EACH_VOXEL(voxel) next[voxel] = labels[voxel] ? greatest_around(grid, labels, labels[voxel] - 1) : 0;
}

// Jumps can leave one component with several roots. A voxel that sees a greater label writes it to its own root in
// `next`, a copy of `labels`; many may write to one root at once.
KERNEL reconnect(const Grid grid, global const uint* restrict labels, global uint* next, const uint round,
                 global uint* lastUnsettled) {
  FOR_EACH_VOXEL(voxel) {
    const uint label = labels[voxel], seen = label ? greatest_around(grid, labels, voxel) : 0;
    if (seen == label) continue;
    // Every writer stores the same.
    racy_store(lastUnsettled, round);
    if (seen <= labels[label - 1]) continue;
#ifdef ATOMIC
    atomic_max(next + label - 1, seen);
#else
    // Whichever write wins is progress, provided that it is not a mixture of two.
    racy_store(next + label - 1, seen);
#endif
  }
}
