// Exclusive prefix sums in two launches, of the values or of their set bits.
#include "lib/group_scan.cl"

typedef struct {
  uint count, start, countBits;
  // In a chain of scans, the total of each is the count of the next. This says which of `counts` is its own, from 1.
  uint link;
} Scan;

INLINE uint count_of(const Scan scan, global const uint* counts) { return scan.link > 1 ? counts[scan.link - 1] : scan.count; }

// Values for each work-item. The last that has any falls short. A group's are as many whatever its size.
INLINE uint stretch_for(const uint count) {
  const uint widest = CPU_SHAPE ? 1 : 256;
  return max(count / (widest * (uint)get_num_groups(0)) + 1, 4u) * (widest / GROUP);
}

INLINE uint sum_of(const Scan scan, global const uint* values, const uint first, const uint end, const uint step) {
  uint sum = 0;
#pragma unroll 2
  for (uint i = first; i < end; i += step) sum += scan.countBits ? popcount(values[scan.start + i]) : values[scan.start + i];
  return sum;
}

KERNEL scan_totals(const Scan scan, global const uint* values, global const uint* counts, global uint* totals) {
  local uint total;
  const uint count = count_of(scan, counts), size = GROUP * stretch_for(count), first = get_group_id(0) * size;
  const uint sum = sum_group(sum_of(scan, values, first + get_local_id(0), min(first + size, count), GROUP), &total);
  if (get_local_id(0) == 0) totals[get_group_id(0)] = sum;
}

// Writes count + 1 sums; the last is the total. In a chain it also clears a word of `next` for each set bit.
KERNEL scan_spread(const Scan scan, global const uint* restrict values, global uint* counts,
                   global const uint* restrict totals, global uint* restrict sums, global uint* restrict next) {
  local uint shared[GROUP], total;
  const uint count = count_of(scan, counts), stretch = stretch_for(count);
  uint before = 0;
  FOR_EACH_IN_GROUP(group, get_group_id(0)) before += totals[group];
  before = sum_group(before, &total);

  const uint first = get_global_id(0) * stretch, end = min(first + stretch, count);
  uint inGroup, sum = before + scan_group(sum_of(scan, values, first, end, 1), shared, &inGroup);
#pragma unroll 1
  for (uint i = first; i < end; ++i) {
    sums[i] = sum;
    sum += sum_of(scan, values, i, i + 1, 1);
  }
  const bool clears = scan.link > 0 && scan.countBits;
  FOR_EACH_IN_GROUP(i, clears ? inGroup : 0) next[before + i] = 0;
  if (count - first >= stretch) return;
  sums[count] = sum;
  if (scan.link > 0) counts[scan.link] = sum;
}
