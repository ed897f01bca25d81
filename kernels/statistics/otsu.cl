#include "lib/bins.cl"
#include "lib/octets.cl"

// The lower edge of a bin of ITK's histogram, or for `count` the end of the last.
static Real otsu_edge(const Scale scale, const uint bin) {
  if (bin == scale.count) return otsu_end(scale.low, scale.high, scale.count);
  return plus(scale.low, real_of_float((float)bin * float_of(scale.width)));
}

INLINE Real otsu_centre(const Scale scale, const uint bin) {
  return times(plus(otsu_edge(scale, bin), otsu_edge(scale, bin + 1)), real_of_float(0.5f));
}

// `ends` holds the lowest and highest value, and gets the threshold: the upper edge of the bin that makes the variance
// between the two classes greatest. A symmetric histogram has two such bins, and rounding picks one, so every
// operation here is the one that ITK does.
KERNEL place_threshold(global const uint* counts, const uint count, global Real* ends) {
  if (get_global_id(0) > 0) return;
  const Scale scale = otsu_scale(ends[0], ends[1], count);
  const Real zero = real_of_float(0.0f), leastGain = times(ratio(1, 10), real_of_float(0x1p-52f));
  Real voxels = zero, moment = zero;
  for (uint bin = 0; bin < count; ++bin) {
    const Real here = real_of_whole(counts[bin]);
    voxels = plus(voxels, here), moment = plus(moment, times(otsu_centre(scale, bin), here));
  }
  moment = times(over(moment, voxels), voxels);

  Real below = zero, meanBelow = zero, greatest = zero;
  uint best = 0;
  for (uint bin = 0; bin + 1 < count; ++bin) {
    const Real centre = otsu_centre(scale, bin), here = real_of_whole(counts[bin]), before = below;
    below = plus(below, here);
    meanBelow = is_zero(below) ? zero : bin == 0 ? centre : over(plus(times(meanBelow, before), times(centre, here)), below);
    const Real above = minus(voxels, below);
    const Real meanAbove = is_zero(above) ? zero : over(minus(moment, times(meanBelow, below)), above);
    const Real variance = over(plus(times(below, times(meanBelow, meanBelow)), times(above, times(meanAbove, meanAbove))), voxels);
    const bool isGreater = is_less(leastGain, minus(variance, greatest)) && as_long(bits_of(variance) - bits_of(greatest)) > 1;
    if (bin == 0 || isGreater) greatest = variance, best = bin;
  }
  ends[2] = otsu_edge(scale, best + 1);
}

KERNEL keep_above(const Grid grid, global const uchar* restrict image, global const uchar* restrict mask,
                  global const Real* restrict ends, global uchar* restrict out) {
  const float threshold = float_of(ends[2]);
  FOR_EACH(octet, 4 * grid.words) out[octet] = pack_bits(load_octet(VOXEL, image, octet) > threshold) & mask[octet];
}
