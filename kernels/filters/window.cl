// One pass of a separable filter that visits every voxel of its window. `weights` run outwards from the centre.
#include "filters/folds.cl"

KERNEL window_along_rows(const Grid grid, global const VOXEL* restrict image, const int reach,
                         global const Real* restrict weights, const Real factor, global Results* restrict out,
                         const Part part) {
  FOR_EACH_IN_PART(vector, vector_count(grid), part) {
    const Spot at = spot_of(grid, vector);
    if (at.x >= grid.width) continue;
    global const VOXEL* const row = image + at.row;
    Fold left = fold_of(load_extended(grid, row, at.x)), right = left, total = weighted(left, weights[0]);
    // A CPU loads faster than it slides.
    const int loaded = CPU_SHAPE ? clamp(min((int)at.x, (int)(grid.width - LANES - at.x)), 0, reach) : 0;
    for (int step = 1; step <= loaded; ++step) {
      left = fold_of(load_unaligned(VOXEL, row + at.x - step)), right = fold_of(load_unaligned(VOXEL, row + at.x + step));
      total = joined(total, weighted(joined(left, right), weights[step]));
    }
    for (int step = loaded + 1; step <= reach; ++step) {
      left = slide_back(Fold, left, fold_of((Voxels)row[max((int)at.x - step, 0)]));
      right = slide_on(Fold, right, fold_of((Voxels)row[min(at.x + LANES - 1 + step, grid.width - 1)]));
      total = joined(total, weighted(joined(left, right), weights[step]));
    }
    out[vector] = results_of(scaled(total));
  }
}

// Rows whose windows a work-item folds at once. They share all but the two rows that each step brings in.
#define SHARING 4
#define FOR_EACH_SHARER(j) _Pragma("unroll") for (int j = 0; j < SHARING; ++j)

// The image is `blocks` blocks, each of `length` rows of `pitch` voxels.
KERNEL window_across_rows(const uint4 shape, global const Voxels* restrict image, const int reach,
                          global const Real* restrict weights, const Real factor, global Results* restrict out,
                          const Part part) {
  const uint pitch = shape.x / LANES, length = shape.y, blocks = shape.z, bundles = (length + SHARING - 1) / SHARING;
  const int last = length - 1;
  // A CPU goes down one band of the rows after another, so that the window stays in its cache.
  const uint bands = CPU_SHAPE ? (pitch + 127) / 128 : 1, band = (pitch + bands - 1) / bands;
  FOR_EACH_IN_PART(item, blocks * bands * bundles * band, part) {
    const uint bundle = item / band, strip = bundle / bundles, block = strip / bands;
    const uint column = (strip - block * bands) * band + (item - bundle * band), start = block * length * pitch + column;
    const int first = (bundle - strip * bundles) * SHARING;
    if (column >= pitch) continue;
    FOR_EACH_SHARER(j) {
      fetch_early(image + start + min(first + SHARING + reach + j, last) * pitch);
      fetch_early(out + start + min(first + SHARING + j, last) * pitch);
    }
    // Rings, in which row r has the place r % SHARING.
    Fold before[SHARING], after[SHARING], totals[SHARING];
    FOR_EACH_SHARER(j) {
      before[j] = after[j] = fold_of(image[start + min(first + j, last) * pitch]);
      totals[j] = weighted(before[j], weights[0]);
    }
#pragma unroll 1
    for (int done = 0; done < reach; done += SHARING) {
      FOR_EACH_SHARER(k) {
        const int step = done + k + 1;
        if (step > reach) break;
        before[SHARING - 1 - k] = fold_of(image[start + max(first - step, 0) * pitch]);
        after[k] = fold_of(image[start + min(first + SHARING - 1 + step, last) * pitch]);
        FOR_EACH_SHARER(j) {
          const Fold pair = joined(before[(j + SHARING - 1 - k) % SHARING], after[(j + k + 1) % SHARING]);
          totals[j] = joined(totals[j], weighted(pair, weights[step]));
        }
      }
    }
    FOR_EACH_SHARER(j) {
      if (first + j <= last) out[start + (first + j) * pitch] = results_of(scaled(totals[j]));
    }
  }
}
