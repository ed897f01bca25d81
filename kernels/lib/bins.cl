#include "lib/octets.cl"

// Each value's bin among `count` even ones over [low, high), or `count` for a value outside.
INLINE int8 even_bins(const float8 values, const double low, const double high, const uint count) {
  const double8 wide = convert_double8(values);
  const double width = (high - low) / count, divisor = width != 0 ? width : 1, last = count - 1;
  // On a GPU a product costs far less than the quotient, and is in its bin unless it is next to an edge.
  double8 place = (wide - low) * (1 / divisor);
  const long8 isClear = fabs(place - (place + 0x1.8p52 - 0x1.8p52)) > 0x1p-20 || wide == low && place == 0;
  if (CPU_SHAPE || !all(isClear)) place = (wide - low) / divisor;
  return convert_int8(wide >= low && wide < high ? (place < last ? place : (double8)last) : (double8)count);
}

// ITK's histogram for Otsu's threshold ends a hundredth of a bin past the highest value, and has float32 steps.
INLINE float otsu_step(const double low, const double high, const uint count) {
  return ((float)(high + (high - low) / count / 100) - (float)low) / count;
}

INLINE int8 otsu_bins(const float8 values, const double low, const double high, const uint count) {
  const float step = otsu_step(low, high, count);
  const double8 wide = convert_double8(values), place = (wide - low) / (double)step;
  int8 bins = convert_int8(place >= 0 && place < (double)count ? place : (double8)(count - 1));
  // A true comparison of vectors is -1.
  bins += convert_int8(wide < low + convert_double8(convert_float8(bins) * step));
  bins -= convert_int8(wide >= low + convert_double8(convert_float8(bins + 1) * step));
  return values == values ? clamp(bins, (int8)0, (int8)(count - 1)) : (int8)count;
}
