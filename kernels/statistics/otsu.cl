#include "lib/bins.cl"
#include "lib/octets.cl"

// The lower edge of a bin of ITK's histogram, or for `count` the end of the last.
INLINE double otsu_edge(const double low, const double high, const uint count, const uint bin) {
  return bin < count ? low + (float)bin * otsu_step(low, high, count) : high + (high - low) / count / 100;
}

INLINE double otsu_centre(const double low, const double high, const uint count, const uint bin) {
  return (otsu_edge(low, high, count, bin) + otsu_edge(low, high, count, bin + 1)) / 2;
}

// `ends` holds the lowest and highest value, and gets the threshold: the upper edge of the bin that makes the variance
// between the two classes greatest. A symmetric histogram has two such bins, and rounding picks one, so every
// operation here is the one that ITK does.
KERNEL place_threshold(global const uint* counts, const uint count, global double* ends) {
  if (get_global_id(0) > 0) return;
  const double low = ends[0], high = ends[1];
  double voxels = 0, moment = 0;
  for (uint bin = 0; bin < count; ++bin) voxels += counts[bin], moment += otsu_centre(low, high, count, bin) * counts[bin];
  moment = moment / voxels * voxels;

  double below = 0, meanBelow = 0, greatest = 0;
  uint best = 0;
  for (uint bin = 0; bin + 1 < count; ++bin) {
    const double centre = otsu_centre(low, high, count, bin), before = below;
    below += counts[bin];
    meanBelow = below == 0 ? 0 : bin == 0 ? centre : (meanBelow * before + centre * counts[bin]) / below;
    const double above = voxels - below, meanAbove = above == 0 ? 0 : (moment - meanBelow * below) / above;
    const double variance = (below * (meanBelow * meanBelow) + above * (meanAbove * meanAbove)) / voxels;
    const bool isGreater = variance - greatest > 0.1 * DBL_EPSILON && as_long(variance) - as_long(greatest) > 1;
    if (bin == 0 || isGreater) greatest = variance, best = bin;
  }
  ends[2] = otsu_edge(low, high, count, best + 1);
}

KERNEL keep_above(const Grid grid, global const uchar* restrict image, global const uchar* restrict mask,
                  global const double* restrict ends, global uchar* restrict out) {
  FOR_EACH(octet, 4 * grid.words) out[octet] = pack_bits(load_octet(VOXEL, image, octet) > (float)ends[2]) & mask[octet];
}
