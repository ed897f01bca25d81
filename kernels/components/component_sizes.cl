// `sizes` has an entry for each node, used at the roots alone, and after them the largest size.
#include "components/runs.cl"

#define largest_size(sizes, grid) ((sizes) + 16 * (grid).words)
#define TALLIES 256

KERNEL start_sizes(const Grid grid, global const uint* restrict labels, global uint* restrict sizes) {
  FOR_EACH(word, grid.words) {
    for (uint roots = root_bits(labels, grid, word); roots != 0; roots &= roots - 1) {
      sizes[lowest_bit(roots) * grid.words + word] = 0;
    }
  }
  if (get_global_id(0) == 0) *largest_size(sizes, grid) = 0;
}

INLINE void add_size(const Grid grid, global uint* sizes, const uint root, const uint voxels) {
  const uint size = atomic_add(sizes + entry_of(grid, root), voxels) + voxels;
  // The largest size only grows, so a stale one costs no more than a needless atomic.
  if (size > racy_load(largest_size(sizes, grid))) atomic_max(largest_size(sizes, grid), size);
}

// A large component would make every work-item queue at one address, so a group first tallies the roots it meets.
INLINE void tally(const Grid grid, global uint* sizes, local uint* owners, local uint* tallies, const uint root,
                  const uint voxels) {
  if (voxels == 0) return;
  const uint place = root * 2654435761u >> 24;
  const uint owner = atomic_cmpxchg(owners + place, ~0u, root);
  if (owner == ~0u || owner == root) {
    local_add(tallies + place, voxels);
  } else {
    add_size(grid, sizes, root, voxels);
  }
}

KERNEL add_sizes(const Grid grid, global const uint* restrict mask, global const uint* restrict labels, global uint* sizes) {
  local uint owners[TALLIES], tallies[TALLIES];
  FOR_EACH_IN_GROUP(i, TALLIES) owners[i] = ~0u, tallies[i] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  uint current = ~0u, voxels = 0;
  FOR_EACH(word, grid.words) {
    FOR_EACH_RUN(node, word, mask[word]) {
      const uint root = labels[entry_of(grid, node)];
      if (root != current) {
        tally(grid, sizes, owners, tallies, current, voxels);
        current = root, voxels = 0;
      }
      voxels += popcount(RUN_BITS);
    }
  }
  tally(grid, sizes, owners, tallies, current, voxels);
  barrier(CLK_LOCAL_MEM_FENCE);
  FOR_EACH_IN_GROUP(i, TALLIES) {
    if (tallies[i] > 0) add_size(grid, sizes, owners[i], tallies[i]);
  }
}

KERNEL keep_largest(const Grid grid, global const uint* restrict mask, global const uint* restrict labels,
                    global const uint* restrict sizes, global uint* restrict out) {
  FOR_EACH(word, grid.words) {
    uint kept = 0;
    FOR_EACH_RUN(node, word, mask[word]) {
      kept |= sizes[entry_of(grid, labels[entry_of(grid, node)])] == *largest_size(sizes, grid) ? RUN_BITS : 0;
    }
    out[word] = kept;
  }
}
