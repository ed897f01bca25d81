// A fused chain over masks alone, which may hold `near`. The generated code defines FORMULA_PARAMETERS and
// FORMULA_ARGUMENTS. It is either lib/general_formula.cl or, for a GPU, the function `formula`.
#include "lib/border.cl"
#include "lib/exact.cl"
#include "lib/patches.cl"

#define ON_WORDS
typedef uint8 Bits;
typedef Bits Outcome;

INLINE Bits border_words(const Grid grid, Place at) {
  uint lanes[8];
  for (uint lane = 0; lane < 8; ++lane, ++at.column) lanes[lane] = border_bits(grid, at);
  return vload8(0, lanes);
}

INLINE Bits near_cell(const Patch* patch, local uint8* shared, Bits cell, const uint n) {
  near_cells(patch, shared, n, &cell, &cell);
  return cell;
}

#define BORDER(grid) border_words(grid, place_in(patch, at))
#define LOAD_MASK(mask) load_cell(patch, at, mask)
#define NEAR(cell, n) near_cell(patch, shared, cell, n)
#define FORMULA_PLACE const Grid grid, const Patch *patch, local uint8 *shared, const uint at
#define RETURN(value, bits) return bits
#include "generated"

// Declares `cells` as the work-item's own.
#ifdef REGISTERS
#define EVALUATE(cells)                                             \
  uint8 registers[REGISTERS][OWN];                                  \
  run_code(grid, &patch, shared, registers FORMULA_ARGUMENTS);      \
  const Bits* cells = registers[MASK_REGISTER]
#else
#define EVALUATE(cells) const Bits cells[] = {formula(grid, &patch, shared, 0 FORMULA_ARGUMENTS)}
#endif
