#include "lib/exact.cl"
#include "lib/octets.cl"

// Where a quantile lies among sorted values: at a rank, and a share of the way on to the next.
typedef struct {
  uint rank;
  Real share;
} Position;

INLINE Position position_of(const Real q, const uint count) {
  const Real place = times(q, real_of_whole(max(count, 1u) - 1));
  const Position position = {truncated(place), minus(place, real_of_whole(truncated(place)))};
  return position;
}

// The value that share of the way from one ordered_key to the next.
INLINE Real between_keys(const uint lowKey, const uint highKey, const Real share) {
  const float first = value_of_key(lowKey), second = value_of_key(highKey);
  const Real low = real_of_float(first);
  if (is_zero(share) || lowKey == highKey) return low;
  if (isinf(first)) return isinf(second) ? real_of_float(NAN) : low;
  return plus(low, times(minus(real_of_float(second), low), share));
}
