// A stable radix sort of the keys of a mask's voxels. Their count stays on the device, in offsets[grid.words].
#include "lib/group_scan.cl"
#include "lib/octets.cl"

#define DIGITS (1 << DIGIT_BITS)
#define KEYS_EACH (TILE / GROUP)
// One counter in 33 is skipped, so that neighbouring work-items use different banks as they scan.
#define COUNTER(i) ((i) + (i) / 32)

// NaN sorts last.
KERNEL gather_keys(const Grid grid, global const float* restrict image, global const uint* restrict mask,
                   global const uint* restrict offsets, global uint* restrict keys) {
  FOR_EACH(octet, 4 * grid.words) {
    const uint word = octet / 4, shift = 8 * (octet % 4);
    uint place = offsets[word] + popcount(mask[word] & ((1u << shift) - 1));
    for (uint rest = mask[word] >> shift & 255; rest != 0; rest &= rest - 1) {
      const float value = image[8 * octet + lowest_bit(rest)];
      keys[place++] = isnan(value) ? ~0u : ordered_key(value);
    }
  }
}

// One group a tile. `counts` is digit by digit, then tile by tile, so its prefix sums are where the keys go.
KERNEL count_digits(const Grid grid, global const uint* restrict offsets, global const uint* restrict keys,
                    const uint shift, global uint* restrict counts) {
  local uint digits[DIGITS];
  FOR_EACH_IN_GROUP(digit, DIGITS) digits[digit] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  const uint first = get_group_id(0) * TILE, size = min(sub_sat(offsets[grid.words], first), (uint)TILE);
  FOR_EACH_IN_GROUP(i, size) local_add(digits + (keys[first + i] >> shift) % DIGITS, 1);
  barrier(CLK_LOCAL_MEM_FENCE);
  FOR_EACH_IN_GROUP(digit, DIGITS) counts[digit * get_num_groups(0) + get_group_id(0)] = digits[digit];
}

KERNEL scatter_keys(const Grid grid, global const uint* restrict offsets, global const uint* restrict keys,
                    const uint shift, global const uint* restrict starts, global uint* restrict sorted) {
  // A counter for each digit and work-item, in the order in which their keys go.
  local uint counters[COUNTER(DIGITS * GROUP)], shared[GROUP], bases[DIGITS];
  const uint self = get_local_id(0), count = offsets[grid.words];
  const uint first = min((uint)get_global_id(0) * KEYS_EACH, count), end = min(first + KEYS_EACH, count);
  for (uint digit = 0; digit < DIGITS; ++digit) counters[COUNTER(digit * GROUP + self)] = 0;
  for (uint i = first; i < end; ++i) ++counters[COUNTER((keys[i] >> shift) % DIGITS * GROUP + self)];
  barrier(CLK_LOCAL_MEM_FENCE);

  uint own = 0, total;
  for (uint i = self * DIGITS; i < (self + 1) * DIGITS; ++i) own += counters[COUNTER(i)];
  uint sum = scan_group(own, shared, &total);
  for (uint i = self * DIGITS; i < (self + 1) * DIGITS; ++i) {
    if (i % GROUP == 0) bases[i / GROUP] = starts[i / GROUP * get_num_groups(0) + get_group_id(0)] - sum;
    const uint keysHere = counters[COUNTER(i)];
    counters[COUNTER(i)] = sum;
    sum += keysHere;
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  for (uint i = first; i < end; ++i) {
    const uint key = keys[i], digit = (key >> shift) % DIGITS;
    sorted[bases[digit] + counters[COUNTER(digit * GROUP + self)]++] = key;
  }
}
