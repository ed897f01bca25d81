// exp, log and pow from operations that every device rounds alike. They work in doubles, to about 13 digits, and round
// once, so a result that float32 holds exactly comes out exactly. Special values are as in C.
#define LOG_OF_TWO 0.6931471805599453

// `p` comes from a float, so it is no denormal double.
static double8 wide_log(const double8 p) {
  // p = 2^k m, with m between the square roots of 1/2 and 2.
  const long8 k = (as_long8(fabs(p)) - 0x3FE6A09E667F3BCDL) >> 52;
  const double8 m = as_double8(as_ulong8(fabs(p)) - (as_ulong8(k) << 52));
  // log m = 2 (s + s^3 / 3 + s^5 / 5 + ...), and s^2 < 0.03.
  const double8 s = (m - 1) / (m + 1), z = s * s;
  double8 series = 1.0 / 11 + z * (1.0 / 13 + z * (1.0 / 15 + z * (1.0 / 17)));
  series = 1 + z * (1.0 / 3 + z * (1.0 / 5 + z * (1.0 / 7 + z * (1.0 / 9 + z * series))));
  const double8 ordinary = convert_double8(convert_int8(k)) * LOG_OF_TWO + 2 * s * series;
  const double8 unlessNegative = select(select(p, ordinary, p < (double8)INFINITY), (double8)-INFINITY, p == 0);
  return select(unlessNegative, (double8)NAN, p < 0);
}

static float8 narrowed_exp(double8 p) {
  // Past these, the result is 0 or infinite in float32.
  p = select(select(p, (double8)-110, p < -110), (double8)110, p > 110);
  // p = k log 2 + r. Adding this constant rounds to a whole number, and leaves it in the low bits.
  const double8 shifted = p * (1 / LOG_OF_TWO) + 0x1.8p52;
  const double8 r = p - (shifted - 0x1.8p52) * LOG_OF_TWO;
  // Taylor's series, for |r| < 0.35.
  double8 series = 1.0 / 40320 + r * (1.0 / 362880 + r * (1.0 / 3628800 + r * (1.0 / 39916800)));
  series = 1.0 / 24 + r * (1.0 / 120 + r * (1.0 / 720 + r * (1.0 / 5040 + r * series)));
  series = 1 + r * (1 + r * (1.0 / 2 + r * (1.0 / 6 + r * series)));
  return convert_float8(series * as_double8((as_ulong8(shifted) + 1023) << 52));
}

static float8 portable_exp(const float8 p) { return narrowed_exp(convert_double8(p)); }
static float8 portable_log(const float8 p) { return convert_float8(wide_log(convert_double8(p))); }

static float8 portable_pow(const float8 p, const float8 q) {
  const float8 size = narrowed_exp(convert_double8(q) * wide_log(convert_double8(fabs(p))));
  const int8 isWhole = floor(q) == q, isOdd = isWhole & (floor(q * 0.5f) != q * 0.5f);
  float8 power = select(size, -size, signbit(p) & isOdd);
  power = select(power, (float8)NAN, (p < 0) & isfinite(p) & ~isWhole);
  // A square often lies halfway between two floats, where the least error would round it unlike p * p.
  power = select(power, p * p, q == 2);
  return select(power, (float8)1, (q == 0) | (p == 1) | ((p == -1) & isinf(q)));
}
