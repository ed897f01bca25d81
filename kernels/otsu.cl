#include "bins.cl"
#include "octets.cl"

// `ends` holds the lowest and highest value, and gets the threshold: the upper edge of the first bin that makes the
// variance between the two classes greatest.
KERNEL place_threshold(global const uint* counts, const uint count, global double* ends) {
  if (get_global_id(0) > 0) return;
  double voxels = 0, moment = 0;
  for (uint bin = 0; bin < count; ++bin) voxels += counts[bin], moment += (double)counts[bin] * bin;
  double voxelsBelow = 0, momentBelow = 0, greatest = -1;
  uint best = 0;
  for (uint bin = 0; bin < count; ++bin) {
    voxelsBelow += counts[bin], momentBelow += (double)counts[bin] * bin;
    const double gap = moment * voxelsBelow - momentBelow * voxels;
    const double variance = gap * gap / fmax(voxelsBelow * (voxels - voxelsBelow), 1);
    if (variance > greatest) greatest = variance, best = bin;
  }
  ends[2] = ends[0] + (best + 1) * otsu_step(ends[0], ends[1], count);
}

KERNEL keep_above(const Grid grid, global const uchar* restrict image, global const uchar* restrict mask,
                  global const double* restrict ends, global uchar* restrict out) {
  FOR_EACH(octet, 4 * grid.words) out[octet] = pack_bits(load_octet(VOXEL, image, octet) > (float)ends[2]) & mask[octet];
}
