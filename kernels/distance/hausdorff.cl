#include "statistics/ranked.cl"

// Raises numbers[out] to a percentile of the sorted distances, or with `isFirst` sets it. No distances give NaN.
KERNEL take_percentile(const Grid grid, global const uint* offsets, global const uint* keys, const double percent,
                       const uint isFirst, global double* numbers, const uint out) {
  if (get_global_id(0) > 0) return;
  const uint count = offsets[grid.words];
  double result = NAN;
  if (count > 0) {
    const double place = percent / 100 * (count - 1);
    const uint before = (uint)place;
    result = between_keys(keys[before], keys[min(before + 1, count - 1)], place - before);
  }
  if (isFirst || isnan(result) || result > numbers[out]) numbers[out] = result;
}
