// An image of type VOXEL by LINEAR interpolation, or a MASK or LABELS by the nearest voxel, on another grid. Places are
// whole numbers in units of 2^-32 of a voxel.
#include "lib/octets.cl"

// A half, and the 0.001 within which an index counts as one.
#define ROUNDING (0x80000000L + 4294967L)

// The places of an octet's voxels along one axis of the source.
INLINE long8 places_along(const long4 row, const uint x, const Place at) {
  return (row.x * x + row.y * at.y + row.z * at.z + row.w) + (long8)(0, 1, 2, 3, 4, 5, 6, 7) * row.x;
}

INLINE int8 whole_of(const long8 places) { return convert_int8(places >> 32); }

#define GATHER(type, source, at)                                                                                     \
  (type##8)(source[at.s0], source[at.s1], source[at.s2], source[at.s3], source[at.s4], source[at.s5], source[at.s6], \
            source[at.s7])

#ifdef LINEAR
typedef VOXEL Source;
typedef float8 Result;

// The voxel at or before each place, and the weight of the next. Past an edge that is 0, which repeats the edge.
typedef struct {
  uint8 low, high;
  float8 weight;
} Span;

INLINE Span span_of(const long8 places, const uint length, const uint stride) {
  const int8 whole = whole_of(places), last = (int)length - 1, hasNext = (whole >= 0) & (whole < last);
  const uint8 low = as_uint8(whole < 0 ? (int8)0 : whole < last ? whole : last) * stride;
  const Span span = {low, low + (as_uint8(hasNext) & stride),
                     convert_float8(convert_int8(places >> 8) & 0xffffff & hasNext) * 0x1p-24f};
  return span;
}

// A voxel that is met exactly, or that equals its neighbour, keeps its value even if that is infinite.
INLINE float8 blend(const float8 low, const float8 high, const float8 weight) {
  return (weight == 0) | (low == high) ? low : low + weight * (high - low);
}

// A CPU loads two neighbours as one. The second may be padding, but then has no weight.
#if CPU_SHAPE
typedef struct __attribute__((packed)) {
  JOIN(VOXEL, 2) voxels;
} Pair;
#define pair_at(voxel) ((global const Pair*)(source + (voxel)))->voxels
#else
#define pair_at(voxel) vload2(0, source + (voxel))
#endif

INLINE float8 blend_row(global const Source* restrict source, const uint8 row, const Span x) {
  const uint8 at = row + x.low;
  const float16 pairs = convert_float16((JOIN(VOXEL, 16))(pair_at(at.s0), pair_at(at.s1), pair_at(at.s2), pair_at(at.s3),
                                                          pair_at(at.s4), pair_at(at.s5), pair_at(at.s6), pair_at(at.s7)));
  return blend(pairs.even, pairs.odd, x.weight);
}

INLINE float8 blend_slice(global const Source* restrict source, const uint8 slice, const Span x, const Span y) {
  return blend(blend_row(source, slice + y.low, x), blend_row(source, slice + y.high, x), y.weight);
}
#elif defined(MASK)
typedef uint Source;
typedef uchar Result;
#else
typedef uint Source;
typedef uint8 Result;
#endif

KERNEL resample(const Grid grid, const Grid from, const long4 alongX, const long4 alongY, const long4 alongZ,
                global const Source* restrict source, global Result* restrict out) {
  const uint rowStride = 32 * from.rowWords, sliceStride = rowStride * from.height;
  FOR_EACH(octet, 4 * grid.words) {
    const Place at = place_of(grid, octet / 4);
    const uint first = 32 * at.column + 8 * (octet % 4);
    const long8 x = places_along(alongX, first, at), y = places_along(alongY, first, at),
                z = places_along(alongZ, first, at);
    const uint8 i = as_uint8(whole_of(x + ROUNDING)), j = as_uint8(whole_of(y + ROUNDING)),
                k = as_uint8(whole_of(z + ROUNDING));
    const uint bits = pack_bits((i < from.width) & (j < from.height) & (k < from.depth)) & real_octet_bits(grid, octet);
    const int8 inside = unpack_bits(bits);
    Result result = 0;
    if (bits != 0) {
#ifdef LINEAR
      const Span across = span_of(x, from.width, 1), down = span_of(y, from.height, rowStride);
      const Span deep = span_of(z, from.depth, sliceStride);
      const float8 value =
          blend(blend_slice(source, deep.low, across, down), blend_slice(source, deep.high, across, down), deep.weight);
      result = select((float8)0, value, inside);
#else
      const uint8 voxel = (i + j * rowStride + k * sliceStride) & as_uint8(inside);
#ifdef MASK
      const uint8 word = voxel / 32;
      result = pack_bits((GATHER(uint, source, word) >> voxel % 32 & 1) != 0) & bits;
#else
      result = GATHER(uint, source, voxel) & as_uint8(inside);
#endif
#endif
    }
    out[octet] = result;
  }
}
