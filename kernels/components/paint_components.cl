// Gives each voxel its component's size, where `table` holds sizes, or else its number, where `table` holds the
// count of roots before each word.
#include "components/runs.cl"
#include "lib/octets.cl"

KERNEL paint_components(const Grid grid, global const uint* restrict mask, global const uint* restrict labels,
                        global const uint* restrict table, const uint holdsSizes,
                        global JOIN(VOXEL, 8) * restrict out) {
  FOR_EACH(octet, 4 * grid.words) {
    const uint word = octet / 4, shift = 8 * (octet % 4), bits = mask[word];
    JOIN(VOXEL, 8) painted = 0;
    for (uint rest = bits >> shift & 255; rest != 0; rest = without_first_run(rest)) {
      const uint root = labels[entry_of(grid, node_at(word, bits, shift + lowest_bit(rest)))];
      const uint value =
          holdsSizes ? table[entry_of(grid, root)]
                     : table[root / 16] + popcount(root_bits(labels, grid, root / 16) & ((2u << root % 16) - 1));
      painted = select(painted, (JOIN(VOXEL, 8))(VOXEL)value, unpack_bits(RUN_BITS));
    }
    out[octet] = painted;
  }
}
