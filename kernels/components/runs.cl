// The nodes of a labelling are the runs of set bits within a word. Run k of word w is node 16 w + k, so nodes are in
// raster order and a component's least node holds its first voxel.
//
// A table with an entry for each node is stored run by run: most words have one or two runs, and only the start of
// the table is then ever touched.
INLINE uint entry_of(const Grid grid, const uint node) { return node % 16 * grid.words + node / 16; }

// After the 16 rows of a labelling comes a row with bit k set where run k of the word is its component's root.
#define root_bits(labels, grid, word) (labels)[16 * (grid).words + (word)]

// `reached` has bit k of a word set if its run k is the root of a component that `through` keeps. Bits are only set, so
// a stale word costs no more than a needless atomic.
INLINE void mark_root(volatile global uint* reached, const uint root, uint* lastMarked) {
  if (root != *lastMarked && (racy_load(reached + root / 16) >> root % 16 & 1) == 0) atomic_or(reached + root / 16, 1u << root % 16);
  *lastMarked = root;
}

INLINE uint run_starts(const uint bits) { return bits & ~(bits << 1); }

// The node that holds set bit `bit` of `word`, whose bits are `bits`.
INLINE uint node_at(const uint word, const uint bits, const uint bit) {
  return 16 * word + popcount(run_starts(bits) & ((2u << bit) - 1)) - 1;
}

INLINE uint without_first_run(const uint bits) { return bits & (bits + (bits & (0 - bits))); }

// Visits each run of a word: `node` is its node, and RUN_BITS its bits.
#define FOR_EACH_RUN(node, word, bits) \
  for (uint rest = (bits), node = 16 * (word); rest != 0; rest = without_first_run(rest), ++node)
#define RUN_BITS (rest ^ without_first_run(rest))
