// Finds, for kernels/texture/correlation.cl, the voxels whose box may hold more than one bin.
#include "lib/octets.cl"

typedef JOIN(BIN, 8) Bins;

// The voxels whose bin is not that of the voxel before them along every axis. A box with none of them has one bin.
KERNEL mark_changes(const Grid grid, global const Bins* restrict bins, global uchar* restrict changes) {
  FOR_EACH(octet, 4 * grid.words) {
    const Place at = place_of(grid, octet / 4);
    const uint row = 4 * grid.rowWords;
    const Bins own = bins[octet];
    const BIN before = at.column > 0 || octet % 4 > 0 ? bins[octet - 1].s7 : own.s0;
    const Bins left = (Bins)(before, own.s012, own.s3456);
    const Bins up = bins[at.y > 0 ? octet - row : octet], back = bins[at.z > 0 ? octet - row * grid.height : octet];
    changes[octet] = pack_bits(convert_int8(own != left | own != up | own != back)) & real_octet_bits(grid, octet);
  }
}

// Dilates along x, filling in between the first and last bit of a word; marking too much only costs time.
KERNEL spread_along_x(const Grid grid, global const uint* restrict marks, const int radius, global uint* restrict out) {
  FOR_EACH(word, grid.words) {
    const int column = place_of(grid, word).column, reach = (radius + 31) / 32;
    uint spread = 0;
    for (int away = max(-reach, -column); away <= min(reach, (int)grid.rowWords - 1 - column); ++away) {
      const uint bits = marks[word + away];
      const int first = max(32 * away + (int)lowest_bit(bits) - radius, 0);
      const int last = min(32 * away + 31 - (int)clz(bits) + radius, 31);
      if (bits != 0 && first <= last) spread |= (~0u << first) & (~0u >> (31 - last));
    }
    out[word] = spread;
  }
}

KERNEL spread_across(const Grid grid, global const uint* restrict marks, const int radius, const uint alongZ,
                     global uint* restrict out) {
  FOR_EACH(word, grid.words) {
    const Place at = place_of(grid, word);
    const int position = alongZ ? at.z : at.y, length = alongZ ? grid.depth : grid.height;
    const int step = alongZ ? grid.rowWords * grid.height : grid.rowWords;
    uint spread = 0;
    for (int away = max(-radius, -position); away <= min(radius, length - 1 - position); ++away) {
      spread |= marks[word + away * step];
    }
    out[word] = spread;
  }
}
