// A fused chain over number images. The generated code defines FORMULA_PARAMETERS, FORMULA_ARGUMENTS and
// WHOLE_FORMULA, which is 1 if its values are those of an 8- or 16-bit image. It is either lib/general_formula.cl or
// the function `formula`. A kernel says BEGIN_FORMULA once, and then EVALUATE for octets, which a CPU takes in order.
#include "lib/border.cl"
#include "lib/exact.cl"
#include "lib/octets.cl"

INLINE float8 x_of(const Grid grid, const uint octet) {
  return (float)octet_x(grid, octet) + (float8)(0, 1, 2, 3, 4, 5, 6, 7);
}

INLINE float8 guarded_divide(const float8 dividend, const float8 divisor) {
  return select(exact_quotient_each(dividend, divisor), (float8)FLT_MAX, fabs(divisor) <= 1.1920929e-8f);
}

typedef uint Bits;
typedef Octet Outcome;

#define BORDER(grid) (border_bits(grid, place_of(grid, at / 4)) >> 8 * (at % 4))
#define LOAD_MASK(mask) (mask)[at]
#define FORMULA_PLACE const Grid grid, const uint at
#define RETURN(value, bits) return (Octet){as_float8(value), bits}
#include "generated"

INLINE Octet without_padding(const Grid grid, const uint octet, Octet voxels) {
  voxels.bits &= real_octet_bits(grid, octet);
  return voxels;
}

#ifdef REGISTERS
// The registers hold the octets from `first` on.
INLINE Octet evaluate(const Grid grid, const uint octet, uint* first, uint8 (*registers)[OWN] FORMULA_PARAMETERS) {
  if (OWN == 1 || octet - *first >= OWN) run_code(grid, *first = octet, registers FORMULA_ARGUMENTS);
  const uint i = octet - *first;
  return without_padding(grid, octet, (Octet){as_float8(registers[IMAGE_REGISTER][i]), registers[MASK_REGISTER][i].s0});
}
#define BEGIN_FORMULA              \
  uint8 registers[REGISTERS][OWN]; \
  uint firstOctet = -OWN
#define EVALUATE(octet) evaluate(grid, octet, &firstOctet, registers FORMULA_ARGUMENTS)
#else
#define BEGIN_FORMULA
#define EVALUATE(octet) without_padding(grid, octet, formula(grid, octet FORMULA_ARGUMENTS))
#endif
