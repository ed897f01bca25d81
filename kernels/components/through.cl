#include "components/runs.cl"

// `reached` has a byte for each node. Racing writers all store 1.
KERNEL mark_reached(const Grid grid, global const uint* restrict target, global const uint* restrict via,
                    global const uint* restrict labels, global uchar* restrict reached) {
  uint marked = ~0u;
  FOR_EACH(word, grid.words) {
    const uint hits = target[word] & via[word];
    if (hits == 0) continue;
    FOR_EACH_RUN(node, word, via[word]) {
      if ((RUN_BITS & hits) == 0) continue;
      const uint root = labels[entry_of(grid, node)];
      if (root != marked) reached[root] = 1;
      marked = root;
    }
  }
}

KERNEL keep_reached(const Grid grid, global const uint* restrict via, global const uint* restrict labels,
                    global const uchar* restrict reached, global uint* restrict out) {
  FOR_EACH(word, grid.words) {
    uint kept = 0;
    FOR_EACH_RUN(node, word, via[word]) kept |= reached[labels[entry_of(grid, node)]] ? RUN_BITS : 0;
    out[word] = kept;
  }
}
