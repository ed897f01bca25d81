// Values' bins. Floats place most values, and leave those next to an edge to the rule's own arithmetic.
#include "lib/exact.cl"
#include "lib/octets.cl"

typedef struct {
  Real low, high, width;
  uint count;
  float start, perUnit, doubt;  // the same in floats, and how far from the true place they can be
  bool isLowKnown;              // whether `start` is `low`, and lies in the first bin
} Scale;

INLINE Scale scale_of(const Real low, const Real high, const Real width, const uint count) {
  const float start = float_of(low), perUnit = 1 / float_of(width), error = fabs(float_of(minus(low, real_of_float(start))));
  const float doubt = (2 * error + 0x1p-124f) * perUnit + (count + 1) * 0x1p-20f;
  const bool isUsable = perUnit > 0x1p-120f && doubt < 0.25f;
  const Scale scale = {low, high, width, count, start, perUnit, isUsable ? doubt : INFINITY,
                       isUsable && is_equal(low, real_of_float(start))};
  return scale;
}

// Returns whether every bin is certain.
INLINE bool place_roughly(const float8 values, const Scale scale, const uint binOutside, int8* bins) {
  const float8 place = (values - scale.start) * scale.perUnit;
  const int8 isInside = place >= 0 & place < (float)scale.count, isLow = values == scale.start & -(int)scale.isLowKnown;
  *bins = convert_int8(isInside ? place : (float8)binOutside);
  return all(fabs(place - (place + 0x1.8p23f - 0x1.8p23f)) > scale.doubt | isLow);
}

INLINE Scale even_scale(const Real low, const Real high, const uint count) {
  return scale_of(low, high, over(minus(high, low), real_of_whole(count)), count);
}

// Among `count` even ones over [low, high), or `count` for a value outside.
INLINE int8 even_bins(const float8 values, const Scale scale) {
  int8 bins;
  if (place_roughly(values, scale, scale.count, &bins)) return bins;
  const Real8 wide = real_of_each(8, values), low = repeated(scale.low), last = repeated(real_of_whole(scale.count - 1));
  const Real8 place = over_each(minus_each(wide, low), repeated(is_zero(scale.width) ? real_of_float(1.0f) : scale.width));
  const int8 isInside = is_at_most_each(low, wide) & is_less_each(wide, repeated(scale.high));
  bins = truncated_each(convert_long8(isInside & is_less_each(place, last)) ? place : last);
  return isInside ? bins : (int8)scale.count;
}

// ITK's histogram for Otsu's threshold ends a hundredth of a bin past the highest value, and has float32 steps.
INLINE Real otsu_end(const Real low, const Real high, const uint count) {
  return plus(high, over(over(minus(high, low), real_of_whole(count)), real_of_float(100.0f)));
}

INLINE Scale otsu_scale(const Real low, const Real high, const uint count) {
  const float span = float_of(otsu_end(low, high, count)) - float_of(low);
  return scale_of(low, high, real_of_float(exact_quotient(span, (float)count)), count);
}

INLINE int8 otsu_bins(const float8 values, const Scale scale) {
  int8 bins;
  if (place_roughly(values, scale, scale.count - 1, &bins)) return bins;
  const float step = float_of(scale.width);
  const Real8 wide = real_of_each(8, values), low = repeated(scale.low), zero = repeated(real_of_float(0.0f));
  const Real8 place = over_each(minus_each(wide, low), repeated(scale.width)), last = repeated(real_of_whole(scale.count - 1));
  bins = truncated_each(convert_long8(is_at_most_each(zero, place) & is_less_each(place, last)) ? place : last);
  // A true comparison of vectors is -1.
  bins += is_less_each(wide, plus_each(low, real_of_each(8, convert_float8(bins) * step)));
  bins -= is_at_most_each(plus_each(low, real_of_each(8, convert_float8(bins + 1) * step)), wide);
  return values == values ? clamp(bins, (int8)0, (int8)(scale.count - 1)) : (int8)scale.count;
}
