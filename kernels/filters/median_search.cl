// The median of any radius, with no sorting: bisect the box's range of values, counting the voxels on one side.
#include "lib/voxel_kinds.cl"
#if CPU_SHAPE
#define LANES 16
#else
#define LANES 2
#endif
#include "lib/order_keys.cl"

// Signed keys, as narrow as they can be. They also count a box's slice, which has fewer than 2^15 voxels.
#if VOXEL_IS(float)
#define RANK int
#define ranks_of(voxels) keys_of(voxels, 0)
#define voxels_of_ranks(ranks) voxels_of(ranks, 0)
#else
#define RANK short
#if VOXEL_IS(ushort)
#define BIAS 32768
#else
#define BIAS 0
#endif
#define ranks_of(voxels) convert_lanes(short, convert_lanes(int, voxels) - BIAS)
#define voxels_of_ranks(ranks) convert_lanes(VOXEL, convert_lanes(int, ranks) + BIAS)
#endif
typedef VECTOR(RANK) Ranks;

// Copies each row with `margin` more voxels at both ends, so that the search has no edge to mind along x.
KERNEL median_widen(const Grid grid, global const VOXEL* restrict image, const uint margin,
                    global Ranks* restrict wide) {
  const uint columns = (row_pitch(grid) + 2 * margin) / LANES;
  FOR_EACH(item, columns * grid.height * grid.depth) {
    global const VOXEL* const row = image + item / columns * row_pitch(grid);
    const int x = item % columns * LANES - margin;
    const bool inside = x >= 0 && x < grid.width;
    wide[item] = ranks_of(inside ? load_extended(grid, row, x) : (Voxels)row[nearest(x, grid.width)]);
  }
}

// The rows or slices of a box that are in the image. Those at the edges also stand for all beyond them.
typedef struct {
  int first, last, before, after;
} Span;

INLINE Span span_of(const int centre, const int radius, const uint length) {
  const int first = nearest(centre - radius, length), last = nearest(centre + radius, length);
  const Span span = {first, last, first - (centre - radius), centre + radius - last};
  return span;
}

INLINE int repeats(const Span span, const int at) {
  return 1 + (at == span.first ? span.before : 0) + (at == span.last ? span.after : 0);
}

KERNEL median_search(const Grid grid, global const RANK* restrict wide, const uint margin, const int radius,
                     global Voxels* restrict out, const Part part) {
  const size_t pitch = row_pitch(grid) + 2 * margin;
  const int side = 2 * radius + 1, above = side * side * (grid.depth > 1 ? side : 1) / 2;
  FOR_EACH_IN_PART(vector, vector_count(grid), part) {
    const Spot at = spot_of(grid, vector);
    if (at.x >= grid.width) continue;
    const Span rows = span_of(at.y, radius, grid.height);
    const Span slices = span_of(at.z, grid.depth > 1 ? radius : 0, grid.depth);
    global const RANK* const corner = wide + margin + at.x - radius;
#define BOX_ROW(y, z) (corner + ((z)*grid.height + (y)) * pitch)

    Ranks low = load_unaligned(RANK, BOX_ROW(at.y, at.z)), high = low;
    for (int z = slices.first; z <= slices.last; ++z) {
      for (int y = rows.first; y <= rows.last; ++y) {
        for (int i = 0; i < side; ++i) {
          const Ranks ranks = load_unaligned(RANK, BOX_ROW(y, z) + i);
          low = min(low, ranks);
          high = max(high, ranks);
        }
      }
    }
    while (any(low < high)) {
      const Ranks guess = (low & high) + ((low ^ high) >> 1);
      Ints greater = 0;
      for (int z = slices.first; z <= slices.last; ++z) {
        Ranks inSlice = 0;
        for (int y = rows.first; y <= rows.last; ++y) {
          Ranks inRow = 0;
          for (int i = 0; i < side; ++i) inRow -= load_unaligned(RANK, BOX_ROW(y, z) + i) > guess;
          inSlice += inRow * (RANK)repeats(rows, y);
        }
        greater += convert_lanes(int, inSlice) * repeats(slices, z);
      }
      const Ranks tooLow = convert_lanes(RANK, greater > above);
      low = tooLow ? guess - tooLow : low;
      high = tooLow ? high : guess;
    }
    out[vector] = voxels_of_ranks(low);
  }
}
