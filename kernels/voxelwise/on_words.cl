#include "voxelwise/outputs.cl"
#include "lib/word_formula.cl"

APART uint deliver(const Patch* patch, const Bits* cells, const uint output, global uint* restrict out) {
  uint count = 0;
  FOR_OWN(i) {
    if (!patch->isKept[i]) continue;
    if (output == GIVES_MASK) {
      store_cell(patch, i, out, cells[i] & patch->real);
    } else {
      const ulong4 pairs = as_ulong4(cells[i] & patch->real & patch->kept);
      count += popcount(pairs.x) + popcount(pairs.y) + popcount(pairs.z) + popcount(pairs.w);
    }
  }
  return count;
}

KERNEL mask_logic(const Grid grid, const Patching patching, const uint output, global uint* restrict out FORMULA_PARAMETERS) {
  local uint8 shared[2 * CELLS];
  local uint total;
  Patch patch;
  find_patch(grid, patching, get_group_id(0), &patch);
  EVALUATE(cells);
  write_count(output, deliver(&patch, cells, output, out), &total, out);
}
