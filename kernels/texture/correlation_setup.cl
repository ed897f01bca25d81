// What every method of crossCorrelation reads: each voxel's bin, and the target's sums.
#include "lib/bins.cl"
#include "texture/pearson.cl"

typedef JOIN(BIN, 8) Bins;

KERNEL bin_voxels(const Grid grid, global const uchar* restrict image, global const Real* restrict numbers,
                  const uint lowSlot, const uint highSlot, const uint count, global Bins* restrict bins) {
  const Scale scale = even_scale(numbers[lowSlot], numbers[highSlot], count);
  FOR_EACH(octet, 4 * grid.words) {
    const int8 found = even_bins(load_octet(VOXEL, image, octet), scale);
    bins[octet] = JOIN(convert_, JOIN(BIN, 8))(found);
  }
}

// One group. The spread is exact until it is rounded.
KERNEL sum_target(global const uint* target, const uint count, global Target* sums) {
  ulong2 both = 0;
  FOR_EACH_IN_GROUP(bin, count) both += (ulong2)(target[bin], (ulong)target[bin] * target[bin]);
  local ulong2 shared[GROUP];
  REDUCE_GROUP(both, shared, PLUS);
  const ulong low = both.y * count, totalSquared = both.x * both.x;
  const ulong high = mul_hi(both.y, (ulong)count) - (low < totalSquared);
  if (get_local_id(0) > 0) return;
  sums->total = both.x;
  sums->spread = plus(times(real_of_whole(high), real_of_float(0x1p64f)), real_of_whole(low - totalSquared));
  if (DOUBLES) return;
  const Real perRoot = over(real_of_float(1.0f), square_root(sums->spread));
  sums->perRoot = (float2)(float_of(perRoot), float_of(minus(perRoot, real_of_float(float_of(perRoot)))));
}
