// A range is (lowest, highest). It is empty while lowest > highest, and NaN never enters it.
#define EMPTY_RANGE (float2)(INFINITY, -INFINITY)

INLINE float2 join_ranges(const float2 a, const float2 b) { return (float2)(fmin(a.x, b.x), fmax(a.y, b.y)); }

// Adding 0 makes a -0 into 0, since fmin and fmax may keep either.
INLINE float end_of_range(const float2 range, const bool highest) {
  return range.x > range.y ? NAN : (highest ? range.y : range.x) + 0.0f;
}
