// Arithmetic whose bits are the same on every device: IEEE doubles, called Real, and correctly rounded quotients and
// roots of floats. Where the device lacks them, they are made of whole numbers. No other file names a double.
//
// A function that ends in _each takes vectors. With DOUBLES they may have any length, and without it they have eight.
#if DOUBLES
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double Real;
#define REALS(lanes) JOIN(double, lanes)

#define bits_of(a) as_ulong(a)
#define real_of_bits(bits) as_double((ulong)(bits))
#define real_of_float(a) ((double)(a))
#define real_of_whole(n) ((double)(n))
#define float_of(a) ((float)(a))
#define truncated(a) convert_uint_sat(a)
#define plus(a, b) ((a) + (b))
#define times(a, b) ((a) * (b))
#define over(a, b) ((a) / (b))
#define minus(a, b) ((a) - (b))
#define negated(a) (-(a))
#define square_root(a) sqrt(a)
#define whole_fma(a, b, c) fma(a, b, c)
#define is_less(a, b) ((a) < (b))
#define is_equal(a, b) ((a) == (b))
#define is_at_most(a, b) ((a) <= (b))

#define repeated(a) (a)
#define bits_of_each(a) as_ulong8(a)
#define real_of_bits_each(bits) as_double8(bits)
#define real_of_each(lanes, a) JOIN(convert_double, lanes)(a)
#define real_of_whole_each(n) convert_double8(n)
#define float_of_each(lanes, a) JOIN(convert_float, lanes)(a)
#define truncated_each(a) convert_int8(a)
#define plus_each plus
#define minus_each minus
#define times_each times
#define over_each over
#define square_root_each square_root
#define is_less_each(a, b) convert_int8((a) < (b))
#define is_at_most_each(a, b) convert_int8((a) <= (b))

#else
// A struct, so that C's own operators cannot be applied to it by mistake.
typedef struct {
  ulong bits;
} Real;
#define REALS(lanes) JOIN(ulong, lanes)

#define SIGN_BIT 0x8000000000000000ul
#define INFINITE_SIZE 0x7ff0000000000000ul
#define UNDEFINED real_of_bits(0x7ff8000000000000ul)
#define bits_of(a) ((a).bits)
#define size_bits(a) ((a).bits & ~SIGN_BIT)

INLINE Real real_of_bits(const ulong bits) {
  const Real real = {bits};
  return real;
}

// A size of digits * 2^exponent.
typedef struct {
  ulong digits;
  int exponent;
} Scaled;

// With the highest set bit as bit 52. An infinity is just a large number.
INLINE Scaled unpacked(const Real a) {
  const int place = max((int)(size_bits(a) >> 52), 1) - 1;
  const ulong digits = size_bits(a) - ((ulong)place << 52);
  const int spare = (int)clz(digits) - 11;
  const Scaled scaled = {digits << spare, place - 1074 - spare};
  return scaled;
}

// The bits of the nearest size in a format, ties to even. Inexact digits must be 55 or more, with their lowest set.
INLINE ulong rounded_to(const int fractionBits, const int leastExponent, const ulong infinity, ulong digits, int exponent) {
  if (digits == 0) return 0;
  exponent -= clz(digits), digits <<= clz(digits);
  const int unit = max(exponent + 63 - fractionBits, leastExponent), shift = unit - exponent;
  if (shift > 64) return 0;
  const ulong kept = digits >> (shift - 1) >> 1, dropped = digits << (64 - shift);
  return min(((ulong)(unit - leastExponent) << fractionBits) + kept + (dropped > SIGN_BIT - (kept & 1)), infinity);
}

static Real packed_real(const ulong sign, const ulong digits, const int exponent) {
  return real_of_bits((sign & SIGN_BIT) | rounded_to(52, -1074, INFINITE_SIZE, digits, exponent));
}

INLINE Real real_of_whole(const ulong n) { return packed_real(0, n, 0); }
INLINE Real negated(const Real a) { return real_of_bits(a.bits ^ SIGN_BIT); }

static Real real_of_float(const float a) {
  const ulong sign = (ulong)(as_uint(a) >> 31) << 63, size = as_uint(a) & INT_MAX;
  if (size < 0x00800000) return packed_real(sign, size, -149);
  return real_of_bits(sign | (size >= 0x7f800000 ? INFINITE_SIZE | size << 29 : (size << 29) + (896ul << 52)));
}

static float float_of(const Real a) {
  if (size_bits(a) > INFINITE_SIZE) return NAN;
  const Scaled size = unpacked(a);
  return as_float((uint)(a.bits >> 63 << 31 | rounded_to(23, -149, 0x7f800000, size.digits, size.exponent)));
}

static uint truncated(const Real a) {
  const Scaled size = unpacked(a);
  if (a.bits > INFINITE_SIZE || size.exponent < -52) return 0;
  return size.exponent > -21 ? UINT_MAX : size.digits >> -size.exponent;
}

INLINE bool are_ordered(const Real a, const Real b) { return max(size_bits(a), size_bits(b)) <= INFINITE_SIZE; }
INLINE long order_of(const Real a) { return a.bits >> 63 ? -(long)size_bits(a) : (long)a.bits; }
INLINE bool is_less(const Real a, const Real b) { return are_ordered(a, b) && order_of(a) < order_of(b); }
INLINE bool is_equal(const Real a, const Real b) { return are_ordered(a, b) && order_of(a) == order_of(b); }
INLINE bool is_at_most(const Real a, const Real b) { return are_ordered(a, b) && order_of(a) <= order_of(b); }

static Real plus(const Real a, const Real b) {
  const Real large = size_bits(a) < size_bits(b) ? b : a, small = size_bits(a) < size_bits(b) ? a : b;
  if ((a.bits ^ b.bits) == SIGN_BIT) return size_bits(a) < INFINITE_SIZE ? real_of_bits(0) : UNDEFINED;
  if (size_bits(large) >= INFINITE_SIZE || size_bits(small) == 0) return large;
  const Scaled first = unpacked(large), second = unpacked(small);
  const int shift = min(first.exponent - second.exponent, 63);
  const ulong wide = second.digits << 10, aligned = wide >> shift | (wide >> shift << shift != wide);
  return packed_real(large.bits, (first.digits << 10) + ((a.bits ^ b.bits) >> 63 ? -aligned : aligned), first.exponent - 10);
}

INLINE Real minus(const Real a, const Real b) { return plus(a, negated(b)); }

static Real times(const Real a, const Real b) {
  const ulong sign = (a.bits ^ b.bits) & SIGN_BIT, large = max(size_bits(a), size_bits(b));
  if (large >= INFINITE_SIZE) return min(size_bits(a), size_bits(b)) == 0 ? UNDEFINED : real_of_bits(sign | large);
  const Scaled first = unpacked(a), second = unpacked(b);
  const ulong one = first.digits << 11, other = second.digits << 11;
  return packed_real(sign, mul_hi(one, other) | (one * other != 0), first.exponent + second.exponent + 42);
}

static Real over(const Real a, const Real b) {
  const ulong sign = (a.bits ^ b.bits) & SIGN_BIT;
  if (!are_ordered(a, b) || (size_bits(a) == size_bits(b) && size_bits(a) % INFINITE_SIZE == 0)) return UNDEFINED;
  if (size_bits(a) == INFINITE_SIZE || size_bits(b) == 0) return real_of_bits(sign | INFINITE_SIZE);
  if (size_bits(b) == INFINITE_SIZE || size_bits(a) == 0) return real_of_bits(sign);
  // Long division, with as many bits in a step as the divisor leaves room for.
  const Scaled first = unpacked(a), second = unpacked(b);
  const int zeros = 63 - clz(second.digits & -second.digits);
  const ulong divisor = second.digits >> zeros;
  ulong quotient = 0, rest = first.digits;
  int exponent = first.exponent - second.exponent - zeros;
  ROLLED for (int step = 11; quotient >> 55 == 0; step = min(clz(divisor), clz(quotient))) {
    const ulong digit = (rest << step) / divisor;
    quotient = (quotient << step) + digit, rest = (rest << step) - digit * divisor, exponent -= step;
  }
  return packed_real(sign, quotient | (rest != 0), exponent);
}

static Real square_root(const Real a) {
  if (size_bits(a) == 0 || a.bits >= INFINITE_SIZE) return a.bits > SIGN_BIT ? UNDEFINED : a;
  const Scaled size = unpacked(a);
  const long square = size.digits << (size.exponent & 1);
  // Two of Newton's steps come within a few units of the root of square * 2^56, and the remainder settles it.
  long guess = (long)sqrt((float)square);
  guess = (guess + square / guess) / 2;
  long found = (guess << 28) + (square - guess * guess) * (1 << 27) / guess;
  long rest = as_long(((ulong)square << 56) - (ulong)found * (ulong)found);
  for (; rest < 0; rest += 2 * found + 1) --found;
  for (; rest > 2 * found; ++found) rest -= 2 * found + 1;
  return packed_real(0, found | (rest != 0), (size.exponent >> 1) - 28);
}

// a * b + c with one rounding, for whole numbers below 2^64.
static Real whole_fma(const Real a, const Real b, const Real c) {
  const Scaled first = unpacked(a), second = unpacked(b);
  const Real product = times(a, b), sum = plus(product, c), taken = minus(sum, product);
  // The product's low 64 bits hold all that its rounding lost.
  const Scaled kept = unpacked(product);
  const long lost = as_long(first.digits * second.digits - (kept.digits << (kept.exponent - first.exponent - second.exponent)));
  const Real productError = packed_real(product.bits ^ lost, abs(lost), first.exponent + second.exponent);
  return plus(sum, plus(plus(minus(product, minus(sum, taken)), minus(c, taken)), productError));
}

#define FOR_LANES(type, argumentType, value)             \
  argumentType as[8], bs[8];                             \
  type results[8];                                       \
  vstore8(a, 0, as), vstore8(b, 0, bs);                  \
  ROLLED for (uint i = 0; i < 8; ++i) results[i] = value; \
  return vload8(0, results)
#define OF_A real_of_bits(as[i])
#define OF_B real_of_bits(bs[i])

#define repeated(a) ((ulong8)bits_of(a))
#define bits_of_each(a) (a)
#define real_of_bits_each(bits) (bits)
#define real_of_each(lanes, a) real_of_floats(convert_float8(a), (float8)0)
#define real_of_whole_each(n) real_of_wholes(convert_ulong8(n), (ulong8)0)
#define float_of_each(lanes, a) float_of_reals(a, (ulong8)0)
#define truncated_each(a) truncated_reals(a, (ulong8)0)
#define minus_each(a, b) plus_each(a, (b) ^ SIGN_BIT)
#define square_root_each(a) root_of_reals(a, (ulong8)0)
static ulong8 real_of_floats(const float8 a, const float8 b) { FOR_LANES(ulong, float, real_of_float(as[i]).bits); }
static ulong8 real_of_wholes(const ulong8 a, const ulong8 b) { FOR_LANES(ulong, ulong, real_of_whole(as[i]).bits); }
static float8 float_of_reals(const ulong8 a, const ulong8 b) { FOR_LANES(float, ulong, float_of(OF_A)); }
static int8 truncated_reals(const ulong8 a, const ulong8 b) { FOR_LANES(int, ulong, truncated(OF_A)); }
static ulong8 root_of_reals(const ulong8 a, const ulong8 b) { FOR_LANES(ulong, ulong, square_root(OF_A).bits); }
static ulong8 plus_each(const ulong8 a, const ulong8 b) { FOR_LANES(ulong, ulong, plus(OF_A, OF_B).bits); }
static ulong8 times_each(const ulong8 a, const ulong8 b) { FOR_LANES(ulong, ulong, times(OF_A, OF_B).bits); }
static ulong8 over_each(const ulong8 a, const ulong8 b) { FOR_LANES(ulong, ulong, over(OF_A, OF_B).bits); }
static int8 is_less_each(const ulong8 a, const ulong8 b) { FOR_LANES(int, ulong, -(int)is_less(OF_A, OF_B)); }
static int8 is_at_most_each(const ulong8 a, const ulong8 b) { FOR_LANES(int, ulong, -(int)is_at_most(OF_A, OF_B)); }
#endif

typedef REALS(8) Real8;

#define ratio(a, b) over(real_of_whole(a), real_of_whole(b))
INLINE bool is_nan(const Real a) { return !is_equal(a, a); }
INLINE bool is_zero(const Real a) { return bits_of(a) << 1 == 0; }
INLINE bool has_minus(const Real a) { return bits_of(a) >> 63; }
INLINE Real absolute(const Real a) { return real_of_bits(bits_of(a) << 1 >> 1); }

INLINE Real nearest_whole(const Real a) {
  const Real large = real_of_float(0x1p52f), size = is_less(absolute(a), large) ? minus(plus(absolute(a), large), large) : absolute(a);
  return has_minus(a) ? negated(size) : size;
}

INLINE Real whole_below(const Real a) {
  const Real nearest = nearest_whole(a);
  return is_less(a, nearest) ? minus(nearest, real_of_float(1.0f)) : nearest;
}

#if EXACT_DIVISION
#define exact_quotient(a, b) ((a) / (b))
#define exact_quotient_each exact_quotient
#define exact_root_each(a) sqrt(a)
#else
// A double has so many more digits that rounding twice gives the nearest float too.
#define exact_root_each(a) float_of_each(8, square_root_each(real_of_each(8, a)))
static float slow_quotient(const float a, const float b) { return float_of(over(real_of_float(a), real_of_float(b))); }

// Far from both ends of the floats' range, the remainder nearly always tells how a quotient rounds.
INLINE float exact_quotient(const float a, const float b) {
  const float perB = 1 / b, guess = a * perB, change = fma(-guess, b, a) * perB, above = guess + change * 1.0001f;
  const bool isOrdinary = fabs(a) > 0x1p-40f & fabs(a) < 0x1p40f & fabs(b) > 0x1p-40f & fabs(b) < 0x1p40f;
  if (isOrdinary & above == guess + change * 0.9999f) return above;
  return as_uint(a) << 1 == 0 && fabs(b) > 0x1p-40f ? guess : slow_quotient(a, b);
}

static float8 exact_quotient_each(const float8 a, const float8 b) {
#define QUOTIENT(i) exact_quotient(a.s##i, b.s##i)
  return (float8)(QUOTIENT(0), QUOTIENT(1), QUOTIENT(2), QUOTIENT(3), QUOTIENT(4), QUOTIENT(5), QUOTIENT(6), QUOTIENT(7));
}
#endif
