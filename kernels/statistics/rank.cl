#include "lib/exact.cl"

INLINE float rank_of(const uint below, const uint equal, const uint total, const float correction) {
  return exact_quotient((float)below + correction * (float)equal, (float)total);
}
