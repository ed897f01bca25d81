// Exact sums of float32 values and of their squares, and their one rounding to a double. Whole numbers add up to the
// same in any order, so no result depends on how the work was shared out.
//
// A tally is an array of longs, and two tallies are joined by adding them word for word. A sum's word i counts units
// of 2^(32 i - 149), and one of the squares 2^(32 i - 298). Carries wait until the end.
#include "lib/exact.cl"

#define TALLY_COUNT 0
#define TALLY_ABOVE 1  // values that are +infinity or NaN
#define TALLY_BELOW 2  // -infinity or NaN
#define TALLY_SUM 3
#define SUM_WORDS 10
#define TALLY_SQUARES (TALLY_SUM + SUM_WORDS)
#define SQUARE_WORDS 19
// Powers of two, so that they divide a group.
#define TALLY_WORDS 16
#define TALLY_WORDS_WITH_SQUARES 32
// For a kernel that is built with SQUARES as 0 or 1.
#define WORDS (SQUARES ? TALLY_WORDS_WITH_SQUARES : TALLY_WORDS)

// amount * 2^(place % 32), as what it adds to word place / 32 and the two after it. Each piece is within 2^31 of 0, so
// a word has room for all of an image's.
INLINE int3 tally_pieces(const long amount, const uint place) {
  const int first = as_int((uint)amount << place % 32);
  const long rest = (amount >> (32 - place % 32)) + (first < 0);
  const int second = as_int((uint)rest);
  return (int3)(first, second, (int)(rest >> 32) + (second < 0));
}

// A finite float is significand * 2^(place - 149).
INLINE uint place_of_float(const uint bits) { return max(bits >> 23 & 255, 1u) - 1; }
INLINE int significand_of(const uint bits) {
  const int size = (bits & INT_MAX) - (place_of_float(bits) << 23);
  return bits >> 31 ? -size : size;
}

// Carries, and leaves the size of the number in words of 32 bits. Returns whether it was negative.
INLINE bool settle_words(long* words, const int count) {
  long carry = 0;
  for (int i = 0; i < count; ++i) carry = (words[i] + carry) >> 32;
  const bool negative = carry < 0;
  carry = 0;
  for (int i = 0; i < count; ++i) {
    carry += negative ? -words[i] : words[i];
    words[i] = carry & UINT_MAX;
    carry >>= 32;
  }
  return negative;
}

// The double nearest to words * 2^exponent / divisor^divisions, ties to even, for at most two divisions.
INLINE Real round_words(const long* words, const int count, int exponent, const uint divisor, const int divisions) {
  int top = count - 1;
  while (top >= 0 && words[top] == 0) --top;
  if (top < 0) return real_of_bits(0);
  // Five words keep over 64 bits through both divisions.
  uint head[5];
  bool inexact = false;
  for (int i = 0; i < 5; ++i) head[i] = i <= top ? words[top - i] : 0;
  for (int i = 0; i <= top - 5; ++i) inexact |= words[i] != 0;
  for (int division = 0; division < divisions; ++division) {
    ulong rest = 0;
    for (int i = 0; i < 5; ++i) {
      rest = rest << 32 | head[i];
      head[i] = rest / divisor;
      rest -= (ulong)head[i] * divisor;
    }
    inexact |= rest != 0;
  }
  const int first = head[0] != 0 ? 0 : head[1] != 0 ? 1 : 2, spare = clz(head[first]);
  const ulong third = (ulong)head[first + 2] << spare;
  const ulong leading = upsample(head[first], head[first + 1]) << spare | third >> 32;
  inexact |= (uint)third != 0;
  for (int i = first + 3; i < 5; ++i) inexact |= head[i] != 0;
  exponent += 32 * (top - first) + 31 - spare;
  const ulong kept = leading >> 11, dropped = (leading & 2047) | inexact;
  return real_of_bits(((ulong)(exponent + 1022) << 52) + kept + (dropped + (kept & 1) > 1024));
}

// The sum, or the mean. It spoils the tally.
INLINE Real tally_sum(long* tally, const bool mean) {
  const bool above = tally[TALLY_ABOVE] != 0, below = tally[TALLY_BELOW] != 0;
  if ((above && below) || (mean && tally[TALLY_COUNT] == 0)) return real_of_float(NAN);
  if (above || below) return real_of_float(above ? INFINITY : -INFINITY);
  const bool negative = settle_words(tally + TALLY_SUM, SUM_WORDS);
  const Real size = round_words(tally + TALLY_SUM, SUM_WORDS, -149, tally[TALLY_COUNT], mean);
  return negative ? negated(size) : size;
}

// The root of the variance, which is (count * squares - sum^2) / count^2, rounded. It spoils the tally.
INLINE Real tally_deviation(long* tally) {
  const uint count = tally[TALLY_COUNT];
  if (count == 0 || tally[TALLY_ABOVE] != 0 || tally[TALLY_BELOW] != 0) return real_of_float(NAN);
  long *const sum = tally + TALLY_SUM, *const squares = tally + TALLY_SQUARES;
  settle_words(sum, SUM_WORDS);
  settle_words(squares, SQUARE_WORDS);
  long spread[SQUARE_WORDS + 1];
  spread[0] = 0;
  for (int i = 0; i < SQUARE_WORDS; ++i) {
    const ulong product = (ulong)squares[i] * count;
    spread[i] += product & UINT_MAX;
    spread[i + 1] = product >> 32;
  }
  for (int i = 0; i < SUM_WORDS; ++i) {
    for (int j = 0; sum[i] != 0 && j < SUM_WORDS; ++j) {
      const ulong product = (ulong)sum[i] * (ulong)sum[j];
      spread[i + j] -= product & UINT_MAX;
      spread[i + j + 1] -= product >> 32;
    }
  }
  settle_words(spread, SQUARE_WORDS + 1);
  return square_root(round_words(spread, SQUARE_WORDS + 1, -298, count, 2));
}
