// Gives each voxel its component's size, where `table` holds sizes, or else its number, where `table` holds the
// count of roots before each word.
#include "components/runs.cl"
#include "lib/octets.cl"

// A CPU takes a word at a time, which spares it most of the work for an empty one.
#define OCTETS (CPU_SHAPE ? 4 : 1)

KERNEL paint_components(const Grid grid, global const uint* restrict mask, global const uint* restrict labels,
                        global const uint* restrict table, const uint holdsSizes,
                        global JOIN(VOXEL, 8) * restrict out) {
  FOR_EACH(item, 4 / OCTETS * grid.words) {
    const uint word = item * OCTETS / 4, shift = 8 * (item * OCTETS % 4), bits = mask[word];
    JOIN(VOXEL, 8) painted[OCTETS] = {0};
    for (uint rest = bits >> shift & ~0u >> 32 - 8 * OCTETS; rest != 0; rest = without_first_run(rest)) {
      const uint root = labels[entry_of(grid, node_at(word, bits, shift + lowest_bit(rest)))];
      const uint value =
          holdsSizes ? table[entry_of(grid, root)]
                     : table[root / 16] + popcount(root_bits(labels, grid, root / 16) & ((2u << root % 16) - 1));
#pragma unroll
      for (uint i = 0; i < OCTETS; ++i) {
        painted[i] = select(painted[i], (JOIN(VOXEL, 8))(VOXEL)value, unpack_bits(RUN_BITS >> 8 * i));
      }
    }
    for (uint i = 0; i < OCTETS; ++i) out[item * OCTETS + i] = painted[i];
  }
}
