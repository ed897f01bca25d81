#include "lib/voxel_formula.cl"

// With no `pages`, sets the bit of each label's upper half. With a rising list of such halves, sets a bit for each
// label in one of them, with 65,536 bits to a page.
KERNEL mark_ids(const Grid grid, global const uint* restrict pages, const uint pageCount,
                global uint* bits FORMULA_PARAMETERS) {
  uint last = 0;
  BEGIN_FORMULA;
  FOR_EACH(octet, 4 * grid.words) {
    const Octet voxels = EVALUATE(octet);
    const uint8 found = as_uint8(voxels.value) & as_uint8(unpack_bits(voxels.bits));
    if (all((found == 0) | (found == last))) continue;
    uint labels[8];
    vstore8(found, 0, labels);
    for (uint lane = 0; lane < 8; ++lane) {
      if (labels[lane] == 0 || labels[lane] == last) continue;
      last = labels[lane];
      uint bit = last >> 16;
      if (pageCount > 0) {
        uint place = 0;
        for (uint step = 128; step > 0; step /= 2)
          place += place + step < pageCount && pages[place + step] <= bit ? step : 0;
        if (pages[place] != bit) continue;
        bit = place << 16 | (last & 0xffff);
      }
      // A stale read only costs an atomic that changes nothing.
      if ((racy_load(bits + bit / 32) >> bit % 32 & 1) == 0) atomic_or(bits + bit / 32, 1u << bit % 32);
    }
  }
}
