#include "components/runs.cl"

KERNEL mark_reached(const Grid grid, global const uint* restrict target, global const uint* restrict via,
                    global const uint* restrict labels, global uint* reached) {
  uint marked = ~0u;
  FOR_EACH(word, grid.words) {
    const uint hits = target[word] & via[word];
    if (hits == 0) continue;
    FOR_EACH_RUN(node, word, via[word]) {
      if ((RUN_BITS & hits) != 0) mark_root(reached, labels[entry_of(grid, node)], &marked);
    }
  }
}

KERNEL keep_reached(const Grid grid, global const uint* restrict via, global const uint* restrict labels,
                    global const uint* restrict reached, global uint* restrict out) {
  FOR_EACH(word, grid.words) {
    uint kept = 0;
    FOR_EACH_RUN(node, word, via[word]) {
      const uint root = labels[entry_of(grid, node)];
      kept |= reached[root / 16] >> root % 16 & 1 ? RUN_BITS : 0;
    }
    out[word] = kept;
  }
}
