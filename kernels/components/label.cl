// Connected components by union-find, in three launches whatever the shape.
//
// Why the races are harmless: a root is changed only by atomic_cmpxchg, and a plain store only points a node that is
// no root at one of its ancestors. So whichever value a load sees, however stale, is the node itself or a lesser node
// of its set, and a wrong belief that a node is a root is put right by the atomic.
#include "components/runs.cl"

// On a GPU, runs are first joined upwards within bands of rows, which spares most of the atomics that would contend.
#define joins_upwards(at) (!CPU_SHAPE && (at).y % 8 > 0)

// A run starts as the child of an earlier part of itself, if it goes on from the word before, or else of the first run
// straight above it.
KERNEL start_labels(const Grid grid, global const uint* restrict mask, global uint* restrict parents,
                    global uint* restrict reached) {
  FOR_EACH(word, grid.words) {
    const uint bits = mask[word];
    if (bits == 0) continue;
    if (reached) reached[word] = 0;
    const Place at = place_of(grid, word);
    uint first = 16 * word;
    if (bits & 1) {
      const uint furthest = word - min(at.column, 8u);
      for (uint before = word; before > furthest && mask[before - 1] >> 31;) {
        --before;
        first = node_at(before, mask[before], 31);
        if (mask[before] != ~0u) break;
      }
    }
    const uint above = joins_upwards(at) ? mask[word - grid.rowWords] : 0;
    FOR_EACH_RUN(node, word, bits) {
      const uint along = node == 16 * word ? first : node, shared = RUN_BITS & above;
      parents[entry_of(grid, node)] =
          along == node && shared != 0 ? node_at(word - grid.rowWords, above, lowest_bit(shared)) : along;
    }
  }
}

INLINE uint find_root(const Grid grid, global uint* parents, uint node) {
  uint parent = racy_load(parents + entry_of(grid, node));
  while (parent != node) {
    const uint grandparent = racy_load(parents + entry_of(grid, parent));
    if (grandparent != parent) racy_store(parents + entry_of(grid, node), grandparent);
    node = parent;
    parent = grandparent;
  }
  return node;
}

INLINE void unite(const Grid grid, global uint* parents, uint a, uint b) {
  a = find_root(grid, parents, a);
  b = find_root(grid, parents, b);
  while (a != b) {
    const uint greater = max(a, b);
    b = min(a, b);
    const uint parent = atomic_cmpxchg(parents + entry_of(grid, greater), greater, b);
    if (parent == greater) return;
    a = find_root(grid, parents, parent);
  }
}

// A word, and at each bit whether the voxel to its left or right is set.
typedef struct {
  uint word, bits, previous;
  uint left, right;
} Row;

INLINE Row row_at(const Grid grid, global const uint* mask, const uint word, const uint column, const bool exists) {
  const uint bits = exists ? mask[word] : 0;
  const uint previous = exists && column > 0 ? mask[word - 1] : 0;
  const uint next = exists && column + 1 < grid.rowWords ? mask[word + 1] : 0;
  const Row row = {word, bits, previous, bits << 1 | previous >> 31, bits >> 1 | next << 31};
  return row;
}

// Where a word's voxels touch another row: straight across, to the left and to the right. Two runs that touch have
// exactly one such contact.
INLINE uint3 contacts(const Row own, const Row other) {
  return own.bits & (uint3)(other.bits & ~(own.left & other.left), other.left & ~other.bits & ~own.left,
                            other.right & ~other.bits & ~own.right);
}

// The contacts with a diagonal row that a voxel of this row, which lies between the two, makes needless.
INLINE uint3 bridged_by(const Row row) { return row.bits | (uint3)(row.left | row.right, row.left, row.right); }

// With n neighbours. No contact is dropped for the sake of others that n lacks.
KERNEL merge_labels(const Grid grid, global const uint* restrict mask, const uint n, global uint* parents) {
  // Which contacts count with a row that shares a face with this one, and with a diagonal row.
  const uint3 acrossFace = (uint3)(~0u, (uint2)(n > 6 ? ~0u : 0)),
              acrossEdge = (uint3)(n > 8 ? ~0u : 0, (uint2)(n == 26 ? ~0u : 0));
  const bool joinsSlices = n != 4 && n != 8;
  FOR_EACH(word, grid.words) {
    if (mask[word] == 0) continue;
    const Place at = place_of(grid, word);
    const uint row = grid.rowWords, slice = row * grid.height;
    const bool hasUp = at.y > 0, hasBack = joinsSlices && at.z > 0, hasDown = hasBack && at.y + 1 < grid.height;
    const Row own = row_at(grid, mask, word, at.column, true);
    const Row up = row_at(grid, mask, word - row, at.column, hasUp);
    const Row down = row_at(grid, mask, word + row, at.column, hasDown);
    const Row back = row_at(grid, mask, word - slice, at.column, hasBack);
    const Row backUp = row_at(grid, mask, word - slice - row, at.column, hasBack && hasUp);
    const Row backDown = row_at(grid, mask, word - slice + row, at.column, hasDown);

    uint3 first = contacts(own, up) & acrossFace;
    // The carry from a run's start stops at the contact that start_labels made.
    if (joins_upwards(at)) first.x &= ~((own.bits & ~up.bits) + (own.bits & ~own.left));
    // Two voxels whose upper neighbours are both set are joined through those.
    uint3 second = contacts(own, back) & acrossFace & (uint3)(~(up.bits & backUp.bits), ~0u, ~0u);
    uint3 third = contacts(own, backUp) & acrossEdge & ~(bridged_by(up) | bridged_by(back));
    uint3 fourth = contacts(own, backDown) & acrossEdge & ~(bridged_by(down) | bridged_by(back));

    // One loop serves all four rows, so that the work-items of a GPU stay in step.
    uint remaining = 3;
    Row other = up;
    while (true) {
      while ((first.x | first.y | first.z) == 0 && remaining > 0) {
        first = second, second = third, third = fourth;
        other = remaining == 3 ? back : remaining == 2 ? backUp : backDown;
        --remaining;
      }
      if ((first.x | first.y | first.z) == 0) break;
      const int side = first.x != 0 ? 0 : first.y != 0 ? -1 : 1;
      const uint bit = lowest_bit(side == 0 ? first.x : side < 0 ? first.y : first.z);
      first ^= (uint3)(side == 0, side<0, side> 0) << bit;
      const int across = (int)bit + side;
      const uint node = across < 0    ? node_at(other.word - 1, other.previous, 31)
                        : across > 31 ? 16 * (other.word + 1)
                                      : node_at(other.word, other.bits, across);
      unite(grid, parents, node_at(word, own.bits, bit), node);
    }
  }
}

// Only a node's own work-item writes to it here, so each ends at its root. Others may take the steps on the way as
// short cuts, which makes this pointer jumping where work-items run side by side.
// With a `target`, this does the work of mark_reached too.
KERNEL flatten_labels(const Grid grid, global const uint* restrict mask, volatile global uint* parents,
                      global const uint* restrict target, global uint* reached) {
  FOR_EACH(word, grid.words) {
    const uint hits = target ? target[word] : 0;
    uint roots = 0, knownRoot = ~0u, marked = ~0u;
    FOR_EACH_RUN(node, word, mask[word]) {
      uint parent = racy_load(parents + entry_of(grid, node));
      if (parent == node) roots |= 1u << node % 16;
      while (parent != node && parent != knownRoot) {
        const uint grandparent = racy_load(parents + entry_of(grid, parent));
        if (grandparent == parent) break;
        racy_store(parents + entry_of(grid, node), grandparent);
        parent = grandparent;
      }
      if ((RUN_BITS & hits) != 0) mark_root(reached, parent, &marked);
      if (parent != node) knownRoot = parent;
    }
    root_bits(parents, grid, word) = roots;
  }
}
