// Keys are those of ordered_key, and NaN's is above them all.
#include "lib/octets.cl"

#define LAST_NUMBER_KEY 0xff800000u

INLINE uint keys_up_to(global const uint* sorted, const uint count, const uint key) {
  uint low = 0;
  for (uint high = count; low < high;) {
    const uint middle = low + (high - low) / 2;
    if (sorted[middle] <= key) low = middle + 1;
    else high = middle;
  }
  return low;
}

INLINE double between_keys(const uint lowKey, const uint highKey, const double share) {
  const double low = value_of_key(lowKey), high = value_of_key(highKey);
  if (share == 0 || low == high) return low;
  if (isinf(low)) return isinf(high) ? NAN : low;
  return low + (high - low) * share;
}
