#include "statistics/ranked.cl"

KERNEL take_quantile(const Grid grid, global const uint* offsets, global const uint* keys, const double q,
                     global double* numbers, const uint out) {
  if (get_global_id(0) > 0) return;
  const uint count = keys_up_to(keys, offsets[grid.words], LAST_NUMBER_KEY);
  const double place = q * (max(count, 1u) - 1);
  const uint before = (uint)place;
  numbers[out] = count == 0 ? NAN : between_keys(keys[before], keys[min(before + 1, count - 1)], place - before);
}
