// Counts in local memory and merges once. Bins outside the window that local memory holds are counted in place.
#include "lib/bins.cl"
#include "lib/voxel_formula.cl"

typedef struct {
  uint count;
  uint windowStart, windowSize;
  uint lowSlot, highSlot;
  int offset;  // of a whole value from its bin
} Binning;

INLINE void count_into(const Binning binning, local uint* window, global uint* counts, const uint bin, const uint voxels) {
  if (bin - binning.windowStart < binning.windowSize) {
    local_add(window + (bin - binning.windowStart), voxels);
  } else if (bin < binning.count) {
    atomic_add(counts + bin, voxels);
  }
}

KERNEL count_bins(const Grid grid, const Binning binning, global const Real* ends, local uint* window,
                  global uint* counts FORMULA_PARAMETERS) {
  FOR_EACH_IN_GROUP(i, binning.windowSize) window[i] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);

  // Octets that fall in one bin are added up first, so that flat regions do not queue at one counter.
  uint flatBin = binning.count, flatVoxels = 0;
#ifndef WHOLE_VALUES
  const Scale scale = SCALE(ends[binning.lowSlot], ends[binning.highSlot], binning.count);
#endif
  BEGIN_FORMULA;
  FOR_EACH(octet, 4 * grid.words) {
    const Octet voxels = EVALUATE(octet);
    if (voxels.bits == 0) continue;
#ifdef WHOLE_VALUES
    const int8 all = convert_int8(voxels.value) + binning.offset;
#else
    const int8 all = BINS(voxels.value, scale);
#endif
    if ((pack_bits(all != all.s0) & voxels.bits) == 0) {
      if (all.s0 != flatBin) {
        count_into(binning, window, counts, flatBin, flatVoxels);
        flatBin = all.s0, flatVoxels = 0;
      }
      flatVoxels += popcount(voxels.bits);
      continue;
    }
    int bins[8];
    vstore8(select((int8)binning.count, all, unpack_bits(voxels.bits)), 0, bins);
#pragma unroll
    for (uint lane = 0; lane < 8; ++lane) count_into(binning, window, counts, bins[lane], 1);
  }
  count_into(binning, window, counts, flatBin, flatVoxels);
  barrier(CLK_LOCAL_MEM_FENCE);

  FOR_EACH_IN_GROUP(i, binning.windowSize) {
    if (window[i] > 0) atomic_add(counts + binning.windowStart + i, window[i]);
  }
}
