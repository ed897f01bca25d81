// A fused chain over number images. The generated code defines FORMULA_PARAMETERS, FORMULA_ARGUMENTS,
// `Octet formula(grid, octet, ...)`, and WHOLE_FORMULA, which is 1 if its values are those of an 8- or 16-bit image.
#include "lib/border.cl"
#include "lib/octets.cl"

INLINE float8 x_of(const Grid grid, const uint octet) {
  return (float)octet_x(grid, octet) + (float8)(0, 1, 2, 3, 4, 5, 6, 7);
}

INLINE float8 guarded_divide(const float8 dividend, const float8 divisor) {
  return select(dividend / divisor, (float8)FLT_MAX, fabs(divisor) <= 1.1920929e-8f);
}

#include "generated"

// The chain's values, and its mask without the padding.
INLINE Octet evaluate_octet(const Grid grid, const uint octet FORMULA_PARAMETERS) {
  Octet result = formula(grid, octet FORMULA_ARGUMENTS);
  result.bits &= real_octet_bits(grid, octet);
  return result;
}
#define EVALUATE(octet) evaluate_octet(grid, octet FORMULA_ARGUMENTS)
