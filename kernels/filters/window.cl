// One pass of a separable filter that visits every voxel of its window. `weights` run outwards from the centre.
#include "filters/folds.cl"

KERNEL window_along_rows(const Grid grid, global const VOXEL* restrict image, const int reach,
                         global const double* restrict weights, const double factor, global Results* restrict out,
                         const Part part) {
  FOR_EACH_IN_PART(vector, vector_count(grid), part) {
    const Spot at = spot_of(grid, vector);
    if (at.x >= grid.width) continue;
    global const VOXEL* const row = image + at.row;
    Fold left = fold_of(load_extended(grid, row, at.x)), right = left, total = weighted(left, weights[0]);
    for (int step = 1; step <= reach; ++step) {
      left = slide_back(Fold, left, fold_of((Voxels)row[max((int)at.x - step, 0)]));
      right = slide_on(Fold, right, fold_of((Voxels)row[min(at.x + LANES - 1 + step, grid.width - 1)]));
      total = joined(total, weighted(joined(left, right), weights[step]));
    }
    out[vector] = results_of(scaled(total));
  }
}

// `axis` is 1 for y and 2 for z.
KERNEL window_across_rows(const Grid grid, global const Voxels* restrict image, const int reach,
                          global const double* restrict weights, const double factor, global Results* restrict out,
                          const uint axis, const Part part) {
  const uint stride = row_pitch(grid) / LANES * (axis == 1 ? 1 : grid.height);
  FOR_EACH_IN_PART(vector, vector_count(grid), part) {
    const Spot at = spot_of(grid, vector);
    if (at.x >= grid.width) continue;
    const int before = axis == 1 ? at.y : at.z, after = (axis == 1 ? grid.height : grid.depth) - 1 - before;
    Fold total = weighted(fold_of(image[vector]), weights[0]);
    for (int step = 1; step <= reach; ++step) {
      const Fold pair = joined(fold_of(image[vector - min(step, before) * stride]),
                               fold_of(image[vector + min(step, after) * stride]));
      total = joined(total, weighted(pair, weights[step]));
    }
    out[vector] = results_of(scaled(total));
  }
}
