// One Haar level along every axis in one pass: a work-item has LANES blocks of 2 x 2 x 2 voxels.
// Along an axis of n pairs, pair p has its mean at p and its half-difference at n + p. An odd last sample counts as
// pair n: it has no mean, and the place of its half-difference is the last one, where it stays.
#if CPU_SHAPE
#define LANES 8
#define TWICE(type) JOIN(type, 16)
#define interleave(a, b) \
  (float16)(a.s0, b.s0, a.s1, b.s1, a.s2, b.s2, a.s3, b.s3, a.s4, b.s4, a.s5, b.s5, a.s6, b.s6, a.s7, b.s7)
#else
#define LANES 4
#define TWICE(type) JOIN(type, 8)
#define interleave(a, b) (float8)(a.s0, b.s0, a.s1, b.s1, a.s2, b.s2, a.s3, b.s3)
#endif
#include "lib/lanes.cl"

// Pair numbers along each axis, and whether those pairs are whole.
typedef struct {
  uint x, y, z;
  Ints wholeX;
  bool wholeY, wholeZ;
} Block;

INLINE uint block_columns(const Grid grid) { return (grid.width + 2 * LANES - 1) / (2 * LANES); }
INLINE uint block_count(const Grid grid) {
  return block_columns(grid) * ((grid.height + 1) / 2) * ((grid.depth + 1) / 2);
}

INLINE Block block_of(const Grid grid, const uint item) {
  const uint columns = block_columns(grid), rows = (grid.height + 1) / 2;
  const uint x = item % columns * LANES, y = item / columns % rows, z = item / columns / rows;
  const Block block = {x, y, z, (int)x + LANE_INDEX < (int)grid.width / 2, y < grid.height / 2, z < grid.depth / 2};
  return block;
}

// Bit 0 of a corner stands for y and bit 1 for z: the second sample of a pair, or the half-difference.
#define FOR_EACH_CORNER(corner) _Pragma("unroll") for (uint corner = 0; corner < 4; ++corner)

INLINE uint sample_row(const Grid grid, const Block at, const uint corner) {
  return row_at(grid, min(2 * at.y + corner % 2, grid.height - 1), min(2 * at.z + corner / 2, grid.depth - 1));
}

INLINE uint coefficient_row(const Grid grid, const Block at, const uint corner) {
  return row_at(grid, at.y + corner % 2 * (grid.height / 2), at.z + corner / 2 * (grid.depth / 2));
}

#ifndef INVERSE

#define SPLIT(first, second, whole)                      \
  do {                                                   \
    const Floats mean = (first + second) * 0.5f;         \
    second = (whole) ? (first - second) * 0.5f : first;  \
    first = mean;                                        \
  } while (0)

// Half-differences past the row's end fall in its padding. Means past the last pair must not be written.
INLINE void store_coefficients(const Grid grid, global float* row, const uint x, const Floats means,
                               const Floats halves) {
  const uint pairs = grid.width / 2;
  if (x + LANES <= pairs) {
    *(global Floats*)(row + x) = means;
  } else {
    Floats rest = means;
    for (uint at = x; at < pairs; ++at, rest = slide_on(Floats, rest, rest)) row[at] = rest.s0;
  }
  if (!CPU_SHAPE && pairs % LANES == 0) {
    *(global Floats*)(row + pairs + x) = halves;
  } else {
    store_unaligned(float, row + pairs + x, halves);
  }
}

KERNEL haar(const Grid grid, global const VOXEL* restrict image, global float* restrict out) {
  FOR_EACH(item, block_count(grid)) {
    const Block at = block_of(grid, item);
    Floats low[4], high[4];
    FOR_EACH_CORNER(corner) {
      const TWICE(float) samples =
          JOIN(convert_, TWICE(float))(*(global const TWICE(VOXEL)*)(image + sample_row(grid, at, corner) + 2 * at.x));
      low[corner] = samples.even;
      high[corner] = samples.odd;
      SPLIT(low[corner], high[corner], at.wholeX);
    }
    SPLIT(low[0], low[1], at.wholeY); SPLIT(low[2], low[3], at.wholeY);
    SPLIT(high[0], high[1], at.wholeY); SPLIT(high[2], high[3], at.wholeY);
    SPLIT(low[0], low[2], at.wholeZ); SPLIT(low[1], low[3], at.wholeZ);
    SPLIT(high[0], high[2], at.wholeZ); SPLIT(high[1], high[3], at.wholeZ);
    FOR_EACH_CORNER(corner) {
      if ((at.wholeY || corner % 2) && (at.wholeZ || corner / 2)) {
        global float* const row = out + coefficient_row(grid, at, corner);
        store_coefficients(grid, row, at.x, settled(low[corner]), settled(high[corner]));
      }
    }
  }
}
#else

#define MERGE(first, second, whole)              \
  do {                                           \
    const Floats difference = first - second;    \
    first = (whole) ? first + second : second;   \
    second = difference;                         \
  } while (0)

KERNEL inverse_haar(const Grid grid, global const VOXEL* restrict image, global float* restrict out) {
  const uint pairs = grid.width / 2;
  FOR_EACH(item, block_count(grid)) {
    const Block at = block_of(grid, item);
    Floats low[4], high[4];
    FOR_EACH_CORNER(corner) {
      global const VOXEL* const means = image + coefficient_row(grid, at, corner) + at.x;
      low[corner] = convert_lanes(float, load_lanes(means, 0));
      high[corner] = convert_lanes(float, load_unaligned(VOXEL, means + pairs));
    }
    MERGE(low[0], low[2], at.wholeZ); MERGE(low[1], low[3], at.wholeZ);
    MERGE(high[0], high[2], at.wholeZ); MERGE(high[1], high[3], at.wholeZ);
    MERGE(low[0], low[1], at.wholeY); MERGE(low[2], low[3], at.wholeY);
    MERGE(high[0], high[1], at.wholeY); MERGE(high[2], high[3], at.wholeY);
    FOR_EACH_CORNER(corner) {
      MERGE(low[corner], high[corner], at.wholeX);
      const Floats even = settled(low[corner]), odd = settled(high[corner]);
      if ((at.wholeY || corner % 2 == 0) && (at.wholeZ || corner / 2 == 0)) {
        *(global TWICE(float)*)(out + sample_row(grid, at, corner) + 2 * at.x) = interleave(even, odd);
      }
    }
  }
}
#endif
