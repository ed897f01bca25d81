// exp, log and pow from operations that every device rounds alike. They work in doubles, to about 13 digits, and round
// once, so a result that float32 holds exactly comes out exactly. Special values are as in C.
#include "lib/exact.cl"

#define LOG_OF_TWO real_of_bits(0x3FE62E42FEFA39EFul)

INLINE Real8 wide_log(const float8 p) {
  // p = 2^k m, with m between the square roots of 1/2 and 2.
  const ulong8 bits = bits_of_each(real_of_each(8, fabs(p)));
  const long8 k = (as_long8(bits) - 0x3FE6A09E667F3BCDL) >> 52;
  const Real8 m = real_of_bits_each(bits - (as_ulong8(k) << 52)), one = repeated(real_of_float(1.0f));
  // log m = 2 (s + s^3 / 3 + s^5 / 5 + ...), and s^2 < 0.03.
  const Real8 s = over_each(minus_each(m, one), plus_each(m, one)), z = times_each(s, s);
  Real8 series = repeated(ratio(1, 17));
  for (int n = 15; n > 0; n -= 2) series = plus_each(repeated(ratio(1, n)), times_each(z, series));
  const Real8 ordinary =
      plus_each(times_each(real_of_each(8, convert_int8(k)), repeated(LOG_OF_TWO)), times_each(plus_each(s, s), series));
  const float8 special = p == 0 ? (float8)-INFINITY : p < 0 ? (float8)NAN : p;
  return convert_long8(p > 0 & p < INFINITY) ? ordinary : real_of_each(8, special);
}

INLINE float8 narrowed_exp(Real8 p) {
  // Past these, the result is 0 or infinite in float32.
  const Real8 least = repeated(real_of_float(-110.0f)), most = repeated(real_of_float(110.0f));
  p = convert_long8(is_less_each(p, least)) ? least : convert_long8(is_less_each(most, p)) ? most : p;
  // p = k log 2 + r. Adding this constant rounds to a whole number, and leaves it in the low bits.
  const Real8 large = repeated(real_of_float(0x1.8p52f));
  const Real8 shifted = plus_each(times_each(p, repeated(over(real_of_float(1.0f), LOG_OF_TWO))), large);
  const Real8 r = minus_each(p, times_each(minus_each(shifted, large), repeated(LOG_OF_TWO)));
  // Taylor's series, for |r| < 0.35.
  uint factorial = 39916800;
  Real8 series = repeated(ratio(1, factorial));
  for (uint n = 11; n > 0; --n) factorial /= n, series = plus_each(repeated(ratio(1, factorial)), times_each(r, series));
  return float_of_each(8, times_each(series, real_of_bits_each((bits_of_each(shifted) + 1023) << 52)));
}

static float8 portable_exp(const float8 p) { return narrowed_exp(real_of_each(8, p)); }
static float8 portable_log(const float8 p) { return float_of_each(8, wide_log(p)); }

static float8 portable_pow(const float8 p, const float8 q) {
  const float8 size = narrowed_exp(times_each(real_of_each(8, q), wide_log(fabs(p))));
  const int8 isWhole = floor(q) == q, isOdd = isWhole & (floor(q * 0.5f) != q * 0.5f);
  float8 power = select(size, -size, signbit(p) & isOdd);
  power = select(power, (float8)NAN, (p < 0) & isfinite(p) & ~isWhole);
  // A square often lies halfway between two floats, where the least error would round it unlike p * p.
  power = select(power, p * p, q == 2);
  return select(power, (float8)1, (q == 0) | (p == 1) | ((p == -1) & isinf(q)));
}
