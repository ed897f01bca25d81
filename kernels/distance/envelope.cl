// The lower envelope of the parabolas `square + weight * (i - site)^2` along one line, in exact whole numbers.
#ifdef WIDE
typedef ulong2 Site;

// Whether a * b >= c * d, in 128 bits.
INLINE bool product_at_least(const long a, const long b, const long c, const long d) {
  const long left = mul_hi(a, b), right = mul_hi(c, d);
  return left != right ? left > right : (ulong)a * (ulong)b >= (ulong)c * (ulong)d;
}
#else
typedef uint2 Site;

INLINE bool product_at_least(const int a, const int b, const int c, const int d) { return (long)a * b >= (long)c * d; }
#endif

// A site is (square + weight * position^2, position). The last two are kept out of memory.
typedef struct {
  Site top, below;
  uint count;
} Envelope;

INLINE void pop_site(Envelope* envelope, global const Site* stack, const uint stride) {
  envelope->top = envelope->below;
  if (--envelope->count >= 2) envelope->below = stack[(envelope->count - 2) * stride];
}

// Positions must rise.
INLINE void push_site(Envelope* envelope, global Site* stack, const uint stride, const Square weight,
                      const uint position, const Square square) {
  const Site site = (Site)(square + weight * position * position, position);
  while (envelope->count >= 2) {
    const Site before = envelope->top - envelope->below, after = site - envelope->top;
    if (!product_at_least(before.x, after.y, after.x, before.y)) break;
    pop_site(envelope, stack, stride);
  }
  if (envelope->count >= 2) stack[(envelope->count - 2) * stride] = envelope->below;
  envelope->below = envelope->top;
  envelope->top = site;
  ++envelope->count;
}

INLINE Square square_from(const Site site, const Square weight, const uint position) {
  return site.x + weight * position * (position - 2 * site.y);
}

// Positions must fall.
INLINE Square least_square(Envelope* envelope, global const Site* stack, const uint stride, const Square weight,
                           const uint position) {
  if (envelope->count == 0) return NO_SQUARE;
  Square least = square_from(envelope->top, weight, position);
  while (envelope->count >= 2) {
    const Square next = square_from(envelope->below, weight, position);
    if (next > least) break;
    least = next;
    pop_site(envelope, stack, stride);
  }
  return least;
}
