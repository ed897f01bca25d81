// A range is (lowest, highest). It is empty while lowest > highest, and NaN never enters it.
#define EMPTY_RANGE (float2)(INFINITY, -INFINITY)

INLINE float2 join_ranges(const float2 a, const float2 b) { return (float2)(fmin(a.x, b.x), fmax(a.y, b.y)); }
