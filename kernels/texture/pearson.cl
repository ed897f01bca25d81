// The last step of crossCorrelation, from exact sums. With DOUBLES, a file may first define Sums as Real8.
#include "lib/exact.cl"

typedef struct {
  int radiusX, radiusY, radiusZ;
  uint count;               // of bins; values outside the range go to one more
  uint stretch, stretches;  // rows that are slid over in one go, and how many such make the height
} Box;

// What sum_target gives. The spread is count * (sum of squares) - total^2.
typedef struct {
  Real spread;
  float2 perRoot;  // 1 / sqrt(spread), as a sum of two floats
  ulong total;
} Target;

#ifndef Sums
#define Sums Real
#endif

// a * b - c * d without the loss that cancellation brings, so it is 0 only where the products are equal.
INLINE Sums product_difference(const Sums a, const Sums b, const Sums c, const Sums d) {
  const Sums rounded = times(c, d);
  return plus(whole_fma(a, b, negated(rounded)), whole_fma(negated(c), d, rounded));
}

INLINE Sums pearson_of_reals(const uint count, const Sums total, const Sums squares, const Sums dot, const Target target) {
  const Sums bins = real_of_whole(count), targetTotal = real_of_whole(target.total), zero = real_of_float(0.0f);
  const Sums spread = product_difference(bins, squares, total, total), ifFlat = real_of_float(is_zero(target.spread) ? 1.0f : 0.0f);
  const Sums quotient = over(product_difference(bins, dot, total, targetTotal), square_root(times(spread, target.spread)));
  return is_equal(spread, zero) ? ifFlat : is_zero(target.spread) ? zero : quotient;
}

INLINE float2 pair_of(const long whole) { return (float2)((float)whole, (float)(whole - (long)(float)whole)); }

INLINE float2 pair_product(const float2 a, const float2 b) {
  const float high = a.x * b.x;
  return (float2)(high, fma(a.x, b.x, -high) + (a.x * b.y + a.y * b.x));
}

#if !DOUBLES
static float pearson_slowly(const uint bins, const uint total, const ulong squares, const ulong dot, const Target target) {
  return float_of(pearson_of_reals(bins, real_of_whole(total), real_of_whole(squares), real_of_whole(dot), target));
}

// Pairs of floats come within 2^-40 of the result, which nearly always tells how it rounds.
INLINE float pearson(const uint bins, const uint total, const ulong squares, const ulong dot, const Target target) {
  const long spread = bins * squares - (ulong)total * total;
  if ((squares | dot) >> 40 == 0 && bins < 1 << 20 && spread != 0 && !is_zero(target.spread)) {
    const float2 square = pair_of(spread);
    const float guess = rsqrt(square.x);
    const float2 nearOne = pair_product(square, pair_product((float2)(guess, 0.0f), (float2)(guess, 0.0f)));
    const float2 perRoot = (float2)(guess, 0.5f * guess * ((1 - nearOne.x) - nearOne.y));
    const float2 result = pair_product(pair_product(pair_of(bins * dot - total * target.total), target.perRoot), perRoot);
    const float doubt = result.x * 0x1p-38f, above = result.x + (result.y + doubt);
    if (above == result.x + (result.y - doubt)) return above;
  }
  return pearson_slowly(bins, total, squares, dot, target);
}
#else
#define pearson(bins, total, squares, dot, target) float_of(pearson_of_reals(bins, total, squares, dot, target))
#endif
