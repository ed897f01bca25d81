#include "lib/ranges.cl"
#include "lib/voxel_formula.cl"

KERNEL range_voxels(const Grid grid, global float2* restrict partials FORMULA_PARAMETERS) {
  float8 low = INFINITY, high = -INFINITY;
  BEGIN_FORMULA;
  FOR_EACH(octet, 4 * grid.words) {
    const Octet voxels = EVALUATE(octet);
    const float8 value = select((float8)NAN, voxels.value, unpack_bits(voxels.bits));
    low = value < low ? value : low;
    high = value > high ? value : high;
  }
  const float4 lows = fmin(low.lo, low.hi), highs = fmax(high.lo, high.hi);
  float2 range = (float2)(fmin(fmin(lows.x, lows.y), fmin(lows.z, lows.w)), fmax(fmax(highs.x, highs.y), fmax(highs.z, highs.w)));
  local float2 shared[GROUP];
  REDUCE_GROUP(range, shared, join_ranges);
  if (get_local_id(0) == 0) partials[get_group_id(0)] = range;
}
