// crossCorrelation for any number of bins. Each work-item slides a box along y and keeps its histogram h, with the
// sums of h^2 and of h times the target's count, in whole numbers. A step costs two faces of the box, and nothing for
// a bin. Where the box holds one bin alone the histogram is put aside, and a step costs next to nothing.
//
// Values outside the range go to one more bin, whose count in the target is 0.
#include "texture/pearson.cl"

#ifdef LOCAL_COUNTS
// Two 16-bit counts share a word, and a work-item's words lie in one bank. Nobody shares them: the atomic is used as a
// single instruction that need not wait for the update before it.
#define SPACE local
typedef uint Sum;
#define count_word(counts, bin) ((counts) + (bin) / 2 * GROUP)
#define count_of(counts, bin) (*count_word(counts, bin) >> (bin) % 2 * 16 & 0xffff)
#define change_count(counts, bin, by) (atomic_add(count_word(counts, bin), (uint)(by) << (bin) % 2 * 16) >> (bin) % 2 * 16 & 0xffff)
#else
#define SPACE global
typedef ulong Sum;
#define count_of(counts, bin) (counts)[bin]
#define change_count(counts, bin, by) (((counts)[bin] += (by)) - (by))
#endif

typedef struct {
  SPACE uint* counts;
  SPACE const uint* target;
  global const BIN* corner;  // the first voxel of the box's face in row 0
  uint width, depth;         // of a face, within the image
  uint pitch, slice;
  Sum squares;
  ulong dot;
} Window;

INLINE void slide(Window* window, const bool enters, const uint enteringRow, const bool leaves, const uint leavingRow) {
  Sum counted = 0;
  ulong dot = 0;
  global const BIN* entering = window->corner + (enters ? enteringRow : 0) * window->pitch;
  global const BIN* leaving = window->corner + (leaves ? leavingRow : 0) * window->pitch;
  for (uint z = 0; z < window->depth; ++z, entering += window->slice, leaving += window->slice) {
#pragma unroll 4
    for (uint x = 0; x < window->width; ++x) {
      const uint in = entering[x], out = leaving[x];
      if (enters) counted += change_count(window->counts, in, 1), dot += window->target[in];
      if (leaves) counted -= change_count(window->counts, out, -1), dot -= window->target[out];
    }
  }
  // (h + 1)^2 - h^2 = 2h + 1, and (h - 1)^2 - h^2 = -2h + 1.
  window->squares += 2 * counted + (enters + leaves) * window->width * window->depth;
  window->dot += dot;
}

INLINE void forget_rows(Window* window, const uint firstRow, const uint lastRow) {
  for (uint row = firstRow; row <= lastRow; ++row) slide(window, false, 0, true, row);
}

KERNEL correlate(const Grid grid, const Box box, global const BIN* restrict bins, global const uint* restrict mixed,
                 global const uint* restrict target, global const Target* restrict targetSums, SPACE uint* workspace,
                 global float* restrict out, const Part part) {
  Window window;
#ifdef LOCAL_COUNTS
  FOR_EACH_IN_GROUP(bin, box.count + 1) workspace[bin] = target[bin];
  window.target = workspace;
  window.counts = workspace + (box.count + 32) / 32 * 32 + get_local_id(0);
  for (uint bin = 0; bin <= box.count; bin += 2) *count_word(window.counts, bin) = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
#else
  window.target = target;
  window.counts = workspace + get_global_id(0) * ((box.count + 32) / 16 * 16);
#endif
  window.pitch = 32 * grid.rowWords;
  window.slice = window.pitch * grid.height;
  const Target sums = *targetSums;
  const int height = grid.height;

  FOR_EACH_IN_PART(item, window.pitch * grid.depth * box.stretches, part) {
    const int z = item / 32 % grid.depth, column = item / 32 / grid.depth % grid.rowWords;
    const int x = 32 * column + item % 32;
    if (x >= grid.width) continue;
    const int firstY = item / 32 / grid.depth / grid.rowWords * box.stretch, endY = min(firstY + (int)box.stretch, height);
    const int firstX = max(x - box.radiusX, 0), firstZ = max(z - box.radiusZ, 0);
    window.corner = bins + (firstZ * window.slice + firstX);
    window.width = min(x + box.radiusX + 1, (int)grid.width) - firstX;
    window.depth = min(z + box.radiusZ + 1, (int)grid.depth) - firstZ;

    bool sliding = false;
    uint voxels = 0, lastBin = ~0u;
    float result = 0;
    for (int y = firstY; y < endY; ++y) {
      const uint voxel = z * window.slice + y * window.pitch + x;
      const int top = max(y - box.radiusY, 0), bottom = min(y + box.radiusY, height - 1);
      const uint lastVoxels = voxels, bin = bins[voxel];
      const bool isMixed = mixed[voxel / 32] >> x % 32 & 1;
      voxels = window.width * window.depth * (bottom - top + 1);

      if (isMixed && y == firstY) {
        window.squares = 0, window.dot = 0;
        for (int row = top; row <= bottom; ++row) slide(&window, true, row, false, 0);
      } else if (isMixed || sliding) {
        if (!sliding) {
          change_count(window.counts, lastBin, lastVoxels);
          window.squares = (Sum)lastVoxels * lastVoxels;
          window.dot = (ulong)lastVoxels * window.target[lastBin];
        }
        const bool enters = y + box.radiusY < height, leaves = top > 0;
        if (enters && leaves) {
          slide(&window, true, bottom, true, top - 1);
        } else if (enters) {
          slide(&window, true, bottom, false, 0);
        } else if (leaves) {
          slide(&window, false, 0, true, top - 1);
        }
        if (!isMixed) change_count(window.counts, bin, 0 - voxels);
      }

      if (isMixed || sliding || bin != lastBin || voxels != lastVoxels) {
        const uint outside = isMixed ? count_of(window.counts, box.count) : bin == box.count ? voxels : 0;
        const ulong squares = isMixed ? window.squares : (ulong)voxels * voxels;
        const ulong dot = isMixed ? window.dot : (ulong)voxels * window.target[bin];
        result = pearson(box.count, voxels - outside, squares - (ulong)outside * outside, dot, sums);
      }
      out[voxel] = result;
      sliding = isMixed, lastBin = bin;
    }

    // The next item needs an empty histogram.
#ifdef LOCAL_COUNTS
    for (uint bin = 0; sliding && bin <= box.count; bin += 2) *count_word(window.counts, bin) = 0;
#else
    if (sliding) forget_rows(&window, max(endY - 1 - box.radiusY, 0), min(endY - 1 + box.radiusY, height - 1));
#endif
  }
}
