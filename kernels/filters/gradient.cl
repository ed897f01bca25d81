// The size of the central difference. Double precision keeps the squares of large and tiny slopes.
#if CPU_SHAPE || !DOUBLES
#define LANES 8
#else
#define LANES 4
#endif
#include "lib/exact.cl"
#include "lib/lanes.cl"

typedef REALS(LANES) Reals;

INLINE Reals squared_slope(const Voxels before, const Voxels after, const Real scale) {
  const Reals slope = times_each(minus_each(real_of_each(LANES, after), real_of_each(LANES, before)), repeated(scale));
  return times_each(slope, slope);
}

// Each scale is 1 / (2 * spacing).
KERNEL gradient(const Grid grid, global const VOXEL* restrict image, const Real xScale, const Real yScale,
                const Real zScale, global Floats* restrict out) {
#define AT(dy, dz) \
  load_lanes(image, row_at(grid, nearest(at.y + (dy), grid.height), nearest(at.z + (dz), grid.depth)) + at.x)
  FOR_EACH(vector, vector_count(grid)) {
    const Spot at = spot_of(grid, vector);
    if (at.x >= grid.width) continue;
    global const VOXEL* const row = image + at.row;
    const Voxels middle = load_extended(grid, row, at.x);
    const Voxels left = slide_back(Voxels, middle, (Voxels)row[max(at.x, 1u) - 1]);
    const Voxels right = slide_on(Voxels, middle, (Voxels)row[min(at.x + LANES, grid.width - 1)]);
    Reals squares = squared_slope(AT(-1, 0), AT(1, 0), yScale);
    if (grid.depth > 1) squares = plus_each(squares, squared_slope(AT(0, -1), AT(0, 1), zScale));
    out[vector] = settled(float_of_each(LANES, square_root_each(plus_each(squares, squared_slope(left, right, xScale)))));
  }
}
