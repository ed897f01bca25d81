// Exclusive prefix sums in two launches, of the values or of their set bits. Each work-item has `stretch` values.
#include "lib/group_scan.cl"

INLINE uint term_at(global const uint* values, const uint i, const uint countBits) {
  return countBits ? popcount(values[i]) : values[i];
}

KERNEL scan_totals(global const uint* values, const uint count, const uint stretch, const uint countBits, const uint start,
                   global uint* totals) {
  values += start;
  const uint first = get_group_id(0) * GROUP * stretch;
  uint sum = 0;
  FOR_EACH_IN_GROUP(i, GROUP * stretch) sum += first + i < count ? term_at(values, first + i, countBits) : 0;
  local uint shared[GROUP];
  REDUCE_GROUP(sum, shared, PLUS);
  if (get_local_id(0) == 0) totals[get_group_id(0)] = sum;
}

// Writes count + 1 sums; the last is the total.
KERNEL scan_spread(global const uint* restrict values, const uint count, const uint stretch, const uint countBits, const uint start,
                   global const uint* restrict totals, global uint* restrict sums) {
  local uint shared[GROUP];
  values += start;
  uint before = 0;
  FOR_EACH_IN_GROUP(group, get_group_id(0)) before += totals[group];
  REDUCE_GROUP(before, shared, PLUS);

  const uint first = min((uint)get_global_id(0) * stretch, count), end = min(first + stretch, count);
  uint own = 0, total;
  for (uint i = first; i < end; ++i) own += term_at(values, i, countBits);
  uint sum = before + scan_group(own, shared, &total);
  for (uint i = first; i < end; ++i) {
    sums[i] = sum;
    sum += term_at(values, i, countBits);
  }
  if (get_global_id(0) + 1 == get_global_size(0)) sums[count] = sum;
}
