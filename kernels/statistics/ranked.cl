#include "lib/octets.cl"

// The value that share of the way from one ordered_key to the next.
INLINE double between_keys(const uint lowKey, const uint highKey, const double share) {
  const double low = value_of_key(lowKey), high = value_of_key(highKey);
  if (share == 0 || low == high) return low;
  if (isinf(low)) return isinf(high) ? NAN : low;
  return low + (high - low) * share;
}
