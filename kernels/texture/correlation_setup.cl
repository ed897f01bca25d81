// What every method of crossCorrelation reads: each voxel's bin, and the target's sums.
#include "lib/bins.cl"
#include "lib/octets.cl"

typedef JOIN(BIN, 8) Bins;

KERNEL bin_voxels(const Grid grid, global const uchar* restrict image, global const double* restrict numbers,
                  const uint lowSlot, const uint highSlot, const uint count, global Bins* restrict bins) {
  FOR_EACH(octet, 4 * grid.words) {
    const int8 found = even_bins(load_octet(VOXEL, image, octet), numbers[lowSlot], numbers[highSlot], count);
    bins[octet] = JOIN(convert_, JOIN(BIN, 8))(found);
  }
}

// One group. Gives the target's total, and its spread: count * (sum of squares) - total^2, exact until it is rounded.
KERNEL sum_target(global const uint* target, const uint count, global double2* sums) {
  ulong2 both = 0;
  FOR_EACH_IN_GROUP(bin, count) both += (ulong2)(target[bin], (ulong)target[bin] * target[bin]);
  local ulong2 shared[GROUP];
  REDUCE_GROUP(both, shared, PLUS);
  const ulong low = both.y * count, totalSquared = both.x * both.x;
  const ulong high = mul_hi(both.y, (ulong)count) - (low < totalSquared);
  if (get_local_id(0) == 0) *sums = (double2)((double)both.x, (double)high * 0x1p64 + (double)(low - totalSquared));
}
