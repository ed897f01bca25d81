// One pass of a box filter whose cost hardly depends on the radius. A line is cut into chunks that are shorter than
// the window. The windows of a chunk share a core, made mostly of whole chunks' totals, and each adds a part before it
// and a part after it. Nothing is ever subtracted, so a NaN or a huge value cannot reach outside its own windows.
#include "filters/folds.cl"

// The image as blocks of `length` rows of `pitch` voxels. Lines run across the rows.
typedef struct {
  uint pitch, length, blocks, chunk;
} Lines;

typedef struct {
  uint start, stride;  // of its line, in vectors
  int first, last;     // along the line
} Chunk;

INLINE uint chunk_count(const Lines lines) {
  return lines.pitch / LANES * ((lines.length + lines.chunk - 1) / lines.chunk) * lines.blocks;
}

INLINE Chunk chunk_of(const Lines lines, const uint item) {
  const uint stride = lines.pitch / LANES, chunks = (lines.length + lines.chunk - 1) / lines.chunk;
  const uint column = item % stride, block = item / stride / chunks, first = item / stride % chunks * lines.chunk;
  const uint last = min(first + lines.chunk, lines.length) - 1;
  const Chunk chunk = {block * lines.length * stride + column, stride, first, last};
  return chunk;
}

#define PLACE(position) (at.start + (position)*at.stride)
#define FOLD_AT(position) fold_of(image[PLACE(position)])

KERNEL box_totals(const Lines lines, global const Voxels* restrict image, const Real factor,
                  global Fold* restrict totals) {
  FOR_EACH(item, chunk_count(lines)) {
    const Chunk at = chunk_of(lines, item);
    Fold total = FOLD_AT(at.first);
    for (int position = at.first + 1; position <= at.last; ++position) total = joined(total, FOLD_AT(position));
    totals[item] = total;
  }
}

// The radius is at least a chunk's length less one, so that the core holds the chunk itself.
KERNEL box_windows(const Lines lines, global const Voxels* restrict image, const Real factor,
                   global const Fold* restrict totals, const int radius, global Results* restrict out) {
  const int end = lines.length - 1, size = lines.chunk;
  FOR_EACH(item, chunk_count(lines)) {
    const Chunk at = chunk_of(lines, item);
    const int from = at.last - radius, to = at.first + radius;
    Fold core = totals[item];
    int low = at.first, high = at.last;
    for (uint i = item - at.stride; low - size >= max(from, 0); low -= size, i -= at.stride) {
      core = joined(core, totals[i]);
    }
    for (uint i = item + at.stride; high + size <= min(to, end); high += size, i += at.stride) {
      core = joined(core, totals[i]);
    }
    while (low > max(from, 0)) core = joined(core, FOLD_AT(--low));
    while (high < min(to, end)) core = joined(core, FOLD_AT(++high));
    if (from < 0) core = joined(core, weighted(FOLD_AT(0), real_of_whole(-from)));
    if (to > end) core = joined(core, weighted(FOLD_AT(end), real_of_whole(to - end)));

    out[PLACE(at.last)] = results_of(scaled(core));
    for (int position = at.last - 1; position >= at.first; --position) {
      core = joined(core, FOLD_AT(max(position - radius, 0)));
      out[PLACE(position)] = results_of(scaled(core));
    }
    Fold tail = FOLD_AT(min(to + 1, end));
    for (int position = at.first + 1; position <= at.last; ++position) {
      out[PLACE(position)] = results_of(joined(fold_of_results(out[PLACE(position)]), scaled(tail)));
      tail = joined(tail, FOLD_AT(min(position + 1 + radius, end)));
    }
  }
}

// Turns rows into columns, a square of LANES by LANES in each work-item's registers. Neighbouring work-items share a
// tile of 32 by 32, which keeps both their reads and their writes together. Both pitches are multiples of 32.
KERNEL transpose(global const VOXEL* restrict in, const uint inRows, const uint inPitch, global VOXEL* restrict out,
                 const uint outRows, const uint outPitch) {
  const uint side = 32 / LANES, across = inPitch / 32;
  FOR_EACH(item, inPitch / LANES * (outPitch / LANES)) {
    const uint tile = item / (side * side);
    const uint column = tile % across * 32 + item % side * LANES, row = tile / across * 32 + item / side % side * LANES;
    Voxels square[LANES], dealt[LANES];
#pragma unroll
    for (uint i = 0; i < LANES; ++i) square[i] = load_lanes(in, min(row + i, inRows - 1) * inPitch + column);
    // Each round moves one bit of the column's number into the row's.
    for (uint span = 1; span < LANES; span *= 2) {
#pragma unroll
      for (uint i = 0; i < LANES / 2; ++i) {
        dealt[i] = (Voxels)(square[2 * i].even, square[2 * i + 1].even);
        dealt[LANES / 2 + i] = (Voxels)(square[2 * i].odd, square[2 * i + 1].odd);
      }
#pragma unroll
      for (uint i = 0; i < LANES; ++i) square[i] = dealt[i];
    }
#pragma unroll
    for (uint i = 0; i < LANES; ++i) {
      if (column + i < outRows) *(global Voxels*)(out + (column + i) * outPitch + row) = square[i];
    }
  }
}
