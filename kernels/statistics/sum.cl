// Each group's exact tally of the values in a mask, and with SQUARES of their squares.
//
// A work-item adds in registers, in a window of 44 bits that follows the size of its values. Only a window's totals,
// and the rare value that does not fit it, go to the group's tally in local memory.
#include "statistics/exact_sum.cl"
#include "lib/voxel_formula.cl"

#define DIGIT_BITS 22
#define HIGHEST_PLACE 231
// Octets that a window's totals have room for.
#define WINDOW_OCTETS 256

#define across(v) ((((v).s0 + (v).s1) + ((v).s2 + (v).s3)) + (((v).s4 + (v).s5) + ((v).s6 + (v).s7)))

#if CPU_SHAPE
#define COPIES 1
typedef long Cell;
#define CELLS WORDS
INLINE void add_to_word(local Cell* tally, const uint word, const long amount) { tally[word] += amount; }
INLINE long read_word(local const Cell* tally, const uint word) { return tally[word]; }

typedef int8 Total;
typedef long8 WideTotal;
#define gathered(lanes) (lanes)
#define total_of(total) across(convert_long8(total))
#else
// Each of 32 neighbouring work-items has a copy of the tally in a bank of its own, with each word in two halves.
#define COPIES 32
typedef uint Cell;
#define CELLS (2 * WORDS * COPIES)
INLINE void add_to_word(local Cell* tally, const uint word, const long amount) {
  if (amount == 0) return;
  const uint low = amount, before = atomic_add(tally + 2 * word * COPIES, low);
  const uint high = (uint)(amount >> 32) + (before + low < low);
  if (high != 0) atomic_add(tally + (2 * word + 1) * COPIES, high);
}
INLINE long read_word(local const Cell* tally, const uint word) {
  return as_long(upsample(tally[(2 * word + 1) * COPIES], tally[2 * word * COPIES]));
}

typedef long Total;
typedef long WideTotal;
#define gathered(lanes) across(lanes)
#define total_of(total) (total)
#endif

INLINE void deposit(local Cell* tally, const uint firstWord, const uint place, const long amount) {
  if (amount == 0) return;
  const int3 pieces = tally_pieces(amount, place);
  add_to_word(tally, firstWord + place / 32, pieces.x);
  add_to_word(tally, firstWord + place / 32 + 1, pieces.y);
  add_to_word(tally, firstWord + place / 32 + 2, pieces.z);
}

INLINE void deposit_value(local Cell* tally, const uint bits) {
  if ((bits & INT_MAX) >= 0x7f800000) {
    add_to_word(tally, TALLY_ABOVE, bits != 0xff800000);
    add_to_word(tally, TALLY_BELOW, bits != 0x7f800000);
    return;
  }
  const long significand = significand_of(bits);
  deposit(tally, TALLY_SUM, place_of_float(bits), significand);
  if (SQUARES) deposit(tally, TALLY_SQUARES, 2 * place_of_float(bits), significand * significand);
}

// A value in the window is (high * 2^DIGIT_BITS + low) * 2^(place - 149).
typedef struct {
  WideTotal highSquares, products, lowSquares;
  Total high, low;
} Totals;

typedef struct {
  int8 high, low;
  int8 misfit;  // not 0 where the value is not in the window
} Digits;

// Adding 1.5 * 2^k rounds a smaller value to that number's last place, and leaves it in the low bits as a whole number.
INLINE Digits digits_of(const float8 value, const int place) {
  const int lowBits = (place + 1) << 23 | 1 << 22, highBits = lowBits + (DIGIT_BITS << 23);
  const float8 high = value + as_float(highBits), rest = value - (high - as_float(highBits));
  const float8 low = rest + as_float(lowBits), lost = (low - as_float(lowBits)) - rest;
  // A device that flushes denormals would lose the last bits of a tiny value.
  const int8 isTiny = DENORMALS ? (int8)0 : (as_uint8(value) & (uint)INT_MAX) - 1 < 24u << 23;
  const Digits digits = {as_int8(as_uint8(high) - (uint)highBits), as_int8(as_uint8(low) - (uint)lowBits),
                         ((as_int8(high) ^ highBits) & (int)0xff800000) | as_int8(lost) | isTiny};
  return digits;
}

// The lowest place at which a window reaches up to these values, leaving out those that none does.
INLINE int place_for(const float8 value) {
  int8 places = (as_int8(value) >> 23 & 255) - (DIGIT_BITS - 1);
  places &= places <= HIGHEST_PLACE;
  const int4 four = max(places.lo, places.hi);
  return max(max(max(four.x, four.y), max(four.z, four.w)), 0);
}

INLINE bool any_bit(const int8 lanes) {
  const int4 four = lanes.lo | lanes.hi;
  const int2 two = four.lo | four.hi;
  return (two.x | two.y) != 0;
}

INLINE void empty_window(local Cell* tally, Totals* totals, const int place) {
  deposit(tally, TALLY_SUM, place, total_of(totals->high) * (1 << DIGIT_BITS) + total_of(totals->low));
  if (SQUARES) {
    deposit(tally, TALLY_SQUARES, 2 * place, total_of(totals->lowSquares));
    deposit(tally, TALLY_SQUARES, 2 * place + DIGIT_BITS + 1, total_of(totals->products));
    deposit(tally, TALLY_SQUARES, 2 * place + 2 * DIGIT_BITS, total_of(totals->highSquares));
  }
  totals->highSquares = totals->products = totals->lowSquares = 0;
  totals->high = totals->low = 0;
}

KERNEL sum_voxels(const Grid grid, global long* restrict partials FORMULA_PARAMETERS) {
  local Cell cells[CELLS];
  FOR_EACH_IN_GROUP(i, CELLS) cells[i] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  local Cell* const tally = cells + get_local_id(0) % COPIES;

  Totals totals;
  totals.highSquares = totals.products = totals.lowSquares = 0;
  totals.high = totals.low = 0;
  int place = WHOLE_FORMULA ? 149 : 0;
  uint count = 0, room = WINDOW_OCTETS;
  BEGIN_FORMULA;
  FOR_EACH(octet, 4 * grid.words) {
    const Octet voxels = EVALUATE(octet);
    if (CPU_SHAPE && voxels.bits == 0) continue;
    count += popcount(voxels.bits);
#if WHOLE_FORMULA
    // Masking every octet gives a masked load, which is three times as slow on an AMD EPYC.
    Digits digits = {(int8)0, convert_int8(voxels.value), (int8)0};
    if (!CPU_SHAPE || voxels.bits != 255) digits.low &= unpack_bits(voxels.bits);
    if (--room == 0) empty_window(tally, &totals, place), room = WINDOW_OCTETS;
#else
    const float8 value = select((float8)0, voxels.value, unpack_bits(voxels.bits));
    Digits digits = digits_of(value, place);
    if (--room == 0 || any_bit(digits.misfit)) {
      const int needed = place_for(value);
      if (room == 0 || needed > place) {
        empty_window(tally, &totals, place), room = WINDOW_OCTETS;
        // Some way above these values, so that it seldom has to rise again.
        place = min(needed + 4, HIGHEST_PLACE);
        digits = digits_of(value, place);
      }
      const int8 fits = digits.misfit == 0;
      digits.high &= fits, digits.low &= fits;
      // The lanes move past the first, since a vector with a varying index would leave the registers.
      for (int8 left = as_int8(value) & ~fits; any_bit(left); left = (int8)(left.s1234, left.s567, 0)) {
        if (left.s0 != 0) deposit_value(tally, left.s0);
      }
    }
#endif
    totals.high += gathered(digits.high), totals.low += gathered(digits.low);
    if (SQUARES) {
      const long8 high = convert_long8(digits.high), low = convert_long8(digits.low);
      totals.highSquares += gathered(high * high);
      totals.products += gathered(high * low);
      totals.lowSquares += gathered(low * low);
    }
  }
  empty_window(tally, &totals, place);
  add_to_word(tally, TALLY_COUNT, count);

  barrier(CLK_LOCAL_MEM_FENCE);
  FOR_EACH_IN_GROUP(word, WORDS) {
    long total = 0;
    for (uint copy = 0; copy < COPIES; ++copy) total += read_word(cells + (copy + word) % COPIES, word);
    partials[get_group_id(0) * WORDS + word] = total;
  }
}
