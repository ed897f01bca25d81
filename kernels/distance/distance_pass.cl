// The exact Euclidean distance transform: along x from the bits themselves, then a pass along y and one along z.
// Squared distances are whole numbers of a unit that the host picks; see ops/metric.hpp. This is what both ways of
// making a pass share.
#include "lib/exact.cl"

#ifdef WIDE
typedef ulong Square;
#define NO_SQUARE ULONG_MAX
#else
typedef uint Square;
#define NO_SQUARE UINT_MAX
#endif

#define FAR 1.8446743e19f

// For each word: its bits, and the x of the nearest set bit in the words to its left and to its right.
KERNEL flank_words(const Grid grid, global const uint* restrict sites, global int4* restrict flanks) {
  FOR_EACH(row, grid.height * grid.depth) {
    const uint first = row * grid.rowWords;
    int left = -(1 << 22), right = 1 << 22;
    for (uint column = 0; column < grid.rowWords; ++column) {
      const uint bits = sites[first + column];
      flanks[first + column] = (int4)((int)bits, left, 0, 0);
      if (bits != 0) left = 32 * column + 31 - clz(bits);
    }
    for (uint column = grid.rowWords; column-- > 0;) {
      const uint bits = sites[first + column];
      flanks[first + column].z = right;
      if (bits != 0) right = 32 * column + lowest_bit(bits);
    }
  }
}

// What a pass makes of the mask `inside`.
#define IGNORED 0
#define NEGATIVE_INSIDE 1
#define ZERO_OUTSIDE 2

typedef struct {
  ulong weightX, weight;
  ulong cutoff;  // squares past this count as no site at all
  Real unitSquared;
  uint reachX;  // the same, as a distance along x
  uint isLast, insideUse;
  uint lines;  // that have a stack each, or that share a tile
} Pass;

INLINE Square square_along_x(const int4 flank, const int x, const Pass pass) {
  const uint toLeft = (uint)flank.x << (31 - x % 32), toRight = (uint)flank.x >> x % 32;
  const uint gap =
      min(toLeft != 0 ? clz(toLeft) : (uint)(x - flank.y), toRight != 0 ? lowest_bit(toRight) : (uint)(flank.z - x));
  return gap <= pass.reachX ? (Square)pass.weightX * gap * gap : NO_SQUARE;
}

// The lowest bit of `inside` is the voxel's.
INLINE float distance_of(const Square square, const Pass pass, const uint inside) {
  const float distance = square == NO_SQUARE ? FAR : float_of(square_root(times(real_of_whole(square), pass.unitSquared)));
  return as_float(pass.insideUse == ZERO_OUTSIDE ? as_uint(distance) & -(inside & 1)
                                                 : as_uint(distance) | inside << 31);
}
