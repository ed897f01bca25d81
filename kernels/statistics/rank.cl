INLINE float rank_of(const uint below, const uint equal, const uint total, const float correction) {
  return ((float)below + correction * (float)equal) / (float)total;
}
