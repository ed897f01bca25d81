// Selects the key of a quantile's rank a byte at a time. `counts` starts as 0, and has a histogram for each byte, of the
// keys that match the bytes before. After those comes the complement of the least key above the last histogram's.
#include "lib/group_scan.cl"
#include "statistics/ranked.cl"

#define BINS 256
#define LEAST_ABOVE (4 * BINS)

typedef struct {
  uint count;
  uint prefix, rank;  // the bytes so far, and the rank among the keys that have them
  Real share;         // of the way on to the next rank
} Search;

// Every group works this out for itself, which saves a launch for each byte.
INLINE Search search_after(global const uint* counts, const uint bytes, const Real q, local uint* shared, local uint* found) {
  Search search = {0, 0, 0, q};
  const uint first = get_local_id(0) * (BINS / GROUP), end = first + BINS / GROUP;
  for (uint byte = 0; byte < bytes; ++byte, counts += BINS) {
    uint own = 0, total;
    for (uint bin = first; bin < end; ++bin) own += counts[bin];
    uint before = scan_group(own, shared, &total);
    if (byte == 0) {
      const Position position = position_of(q, total);
      search.count = total, search.rank = position.rank, search.share = position.share;
    }
    for (uint bin = first; bin < end; before += counts[bin++]) {
      if (search.rank - before < counts[bin] || total + bin == 0) found[0] = bin, found[1] = search.rank - before;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    search.prefix = search.prefix << 8 | found[0], search.rank = found[1];
  }
  return search;
}

KERNEL count_byte(const Grid grid, global const uchar* restrict image, global const uchar* restrict mask, const uint byte,
                  const Real q, global uint* counts) {
  local uint shared[GROUP], found[2], bins[BINS];
  FOR_EACH_IN_GROUP(bin, BINS) bins[bin] = 0;
  const uint prefix = search_after(counts, byte, q, shared, found).prefix, shift = 24 - 8 * byte;
  barrier(CLK_LOCAL_MEM_FENCE);
  // Neighbours often share a bin, and then share an atomic.
  uint lastBin = 0, pending = 0, leastAbove = ~0u;
  FOR_EACH(octet, 4 * grid.words) {
    for (uint rest = mask[octet]; rest != 0; rest &= rest - 1) {
      const float value = ((global const VOXEL*)image)[8 * octet + lowest_bit(rest)];
      const uint key = ordered_key(value), head = key >> shift >> 8, bin = (key >> shift) % BINS;
      if (isnan(value)) continue;
      if (head > prefix) leastAbove = min(leastAbove, key);
      if (head != prefix) continue;
      if (bin != lastBin) local_add(bins + lastBin, pending), pending = 0;
      lastBin = bin, ++pending;
    }
  }
  if (pending != 0) local_add(bins + lastBin, pending);
  REDUCE_GROUP(leastAbove, shared, min);
  if (byte == 3 && get_local_id(0) == 0) atomic_max(counts + LEAST_ABOVE, ~leastAbove);
  FOR_EACH_IN_GROUP(bin, BINS) {
    if (bins[bin] != 0) atomic_add(counts + byte * BINS + bin, bins[bin]);
  }
}

// One group. With `raises`, a number that is there already stays if it is greater, or NaN.
KERNEL take_quantile(global const uint* counts, const Real q, const uint raises, global Real* numbers, const uint out) {
  local uint shared[GROUP], found[2];
  const Search search = search_after(counts, 4, q, shared, found);
  if (get_local_id(0) > 0) return;
  global const uint* const last = counts + 3 * BINS;
  uint bin = search.prefix % BINS;
  if (search.rank + 1 >= last[bin]) {
    while (++bin < BINS && last[bin] == 0) continue;
  }
  const uint next = bin < BINS ? search.prefix / BINS * BINS + bin : ~counts[LEAST_ABOVE];
  const Real result = search.count == 0 ? real_of_float(NAN) : between_keys(search.prefix, next, search.share);
  if (!raises || is_nan(result) || is_less(numbers[out], result)) numbers[out] = result;
}
