// The median of radius 1, by min/max networks: of 27 values with VOLUME, else of 9. A work-item walks down a strip of
// rows. It sorts each row's share of the box once, for the three boxes that hold it.
#include "lib/voxel_kinds.cl"
#if !CPU_SHAPE
#define LANES 2
#elif VOXEL_IS(float)
#define LANES 8
#else
#define LANES 16
#endif
#include "lib/order_keys.cl"

#define ORDER(low, high)                \
  do {                                  \
    const Keys lesser = min(low, high); \
    high = max(low, high);              \
    low = lesser;                       \
  } while (0)
#define ORDER_THREE(a, b, c) \
  ORDER(a, b);               \
  ORDER(b, c);               \
  ORDER(a, b)

// Each voxel of the vector at `x`, and its neighbours on the left and the right.
INLINE void load_three(const Grid grid, global const VOXEL* row, const uint x, Keys* three) {
  const Keys middle = keys_of(load_extended(grid, row, x), 0);
  three[0] = slide_back(Keys, middle, keys_of((Voxels)row[max(x, 1u) - 1], 0));
  three[1] = middle;
  three[2] = slide_on(Keys, middle, keys_of((Voxels)row[min(x + LANES, grid.width - 1)], 0));
}

#if VOLUME
typedef struct {
  Keys at[9];
} Share;

INLINE Share sorted_share(const Grid grid, global const VOXEL* image, const uint x, const uint y, const int z) {
  Share share;
  Keys* const k = share.at;
  load_three(grid, image + row_at(grid, y, nearest(z - 1, grid.depth)), x, k);
  load_three(grid, image + row_at(grid, y, z), x, k + 3);
  load_three(grid, image + row_at(grid, y, nearest(z + 1, grid.depth)), x, k + 6);
  // Columns first: where lanes are separate registers, neighbouring voxels share these.
  ORDER_THREE(k[0], k[3], k[6]); ORDER_THREE(k[1], k[4], k[7]); ORDER_THREE(k[2], k[5], k[8]);
  ORDER_THREE(k[0], k[1], k[2]); ORDER_THREE(k[3], k[4], k[5]); ORDER_THREE(k[6], k[7], k[8]);
  ORDER(k[1], k[3]); ORDER(k[5], k[7]); ORDER(k[2], k[6]); ORDER(k[4], k[6]);
  ORDER(k[2], k[4]); ORDER(k[2], k[3]); ORDER(k[5], k[6]);
  return share;
}

// The ten middle values of two shares, in order. No other can be the median once a third share joins them.
typedef struct {
  Keys at[10];
} Candidates;

INLINE Candidates candidates_of(Share first, Share second) {
  Keys *const a = first.at, *const b = second.at;
  // Batcher's odd-even merge. The compiler drops what the ten do not need.
  ORDER(a[0], b[0]); ORDER(a[8], b[8]); ORDER(a[8], b[0]); ORDER(a[4], b[4]); ORDER(a[4], a[8]); ORDER(b[4], b[0]);
  ORDER(a[2], b[2]); ORDER(a[6], b[6]); ORDER(a[6], b[2]); ORDER(a[2], a[4]); ORDER(a[6], a[8]); ORDER(b[2], b[4]);
  ORDER(b[6], b[0]); ORDER(a[1], b[1]); ORDER(a[5], b[5]); ORDER(a[5], b[1]); ORDER(a[3], b[3]); ORDER(a[7], b[7]);
  ORDER(a[7], b[3]); ORDER(a[3], a[5]); ORDER(a[7], b[1]); ORDER(b[3], b[5]); ORDER(a[3], a[4]); ORDER(a[5], a[6]);
  ORDER(a[7], a[8]); ORDER(b[1], b[2]); ORDER(b[3], b[4]); ORDER(b[5], b[6]);
  const Candidates middle = {{a[4], a[5], a[6], a[7], a[8], b[1], b[2], b[3], b[4], b[5]}};
  return middle;
}

INLINE Keys median_of(const Candidates middle, const Share third) {
  Keys median = middle.at[9];
#pragma unroll
  for (int i = 0; i < 9; ++i) median = min(median, max(middle.at[i], third.at[8 - i]));
  return median;
}
#else
typedef struct {
  Keys at[3];
} Share;

INLINE Share sorted_share(const Grid grid, global const VOXEL* image, const uint x, const uint y, const int z) {
  Share share;
  load_three(grid, image + row_at(grid, y, z), x, share.at);
  ORDER_THREE(share.at[0], share.at[1], share.at[2]);
  return share;
}

// The median of nine is that of the greatest low, the middle middle and the least high.
typedef struct {
  Keys low, lowerMiddle, upperMiddle, high;
} Candidates;

INLINE Candidates candidates_of(const Share a, const Share b) {
  const Candidates middle = {max(a.at[0], b.at[0]), min(a.at[1], b.at[1]), max(a.at[1], b.at[1]),
                             min(a.at[2], b.at[2])};
  return middle;
}

INLINE Keys median_of(const Candidates middle, const Share third) {
  Keys low = max(middle.low, third.at[0]), high = min(middle.high, third.at[2]);
  ORDER(low, high);
  return max(low, min(high, max(middle.lowerMiddle, min(middle.upperMiddle, third.at[1]))));
}
#endif

// `stripRows` is even, as rows are done in pairs: both boxes hold the pair's own two shares.
KERNEL median_network(const Grid grid, global const VOXEL* restrict image, const uint stripRows,
                      global VOXEL* restrict out) {
  const uint columns = (grid.width + LANES - 1) / LANES, strips = (grid.height + stripRows - 1) / stripRows;
  FOR_EACH(item, columns * strips * grid.depth) {
    const uint x = item % columns * LANES, z = item / columns / strips;
    const int first = item / columns % strips * stripRows, end = min(first + stripRows, grid.height);
    Share above = {{0}}, upper = {{0}};
    for (int y = first - 2; y < end; y += 2) {
      const Share lower = sorted_share(grid, image, x, nearest(y + 1, grid.height), z);
      const Share below = sorted_share(grid, image, x, nearest(y + 2, grid.height), z);
      if (y >= first) {
        const Candidates middle = candidates_of(upper, lower);
        global VOXEL* const target = out + row_at(grid, y, z) + x;
        *(global Voxels*)target = voxels_of(median_of(middle, above), 0);
        if (y + 1 < end) *(global Voxels*)(target + row_pitch(grid)) = voxels_of(median_of(middle, below), 0);
      }
      above = lower;
      upper = below;
    }
  }
}
