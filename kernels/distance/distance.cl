// A pass of the distance transform in which each work-item follows whole lines, with a stack for each.
#include "distance/distance_pass.cl"
#include "distance/envelope.cl"

// A CPU follows 16 lines at once, which fill a cache line. A GPU follows one, and loads ahead to hide the latency.
#define LINES (CPU_SHAPE ? 16 : 1)
#define AHEAD (CPU_SHAPE ? 1 : 8)

INLINE bool meets_lines(global const uint* mask, const uint first, const uint step, const uint length) {
  uint bits = 0;
  for (uint position = 0; position < length; ++position) bits |= mask[(first + position * step) / 32];
  return (bits >> first % 32 & ((1 << LINES) - 1)) != 0;
}

// Sweeps LINES neighbouring lines of `length` voxels, which start at voxel `first` and go in steps of `step`.
INLINE void sweep(const bool fromFlanks, const Pass pass, const uint x, const uint first, const uint step,
                  const uint length, global const int4* flanks, global Square* squares, global const uint* inside,
                  global float* distances, global Site* stacks) {
  if (pass.insideUse == ZERO_OUTSIDE && !meets_lines(inside, first, step, length)) {
    for (uint position = 0; position < length; ++position) {
      for (uint line = 0; line < LINES; ++line) distances[first + position * step + line] = 0;
    }
    return;
  }
  const uint stride = CPU_SHAPE ? 1 : pass.lines;
  global Site* const stack = stacks + get_global_id(0) * (CPU_SHAPE ? LINES * (length + 1) : 1);
  const Square weight = pass.weight, cutoff = pass.cutoff;
  Envelope envelopes[LINES];
  for (uint line = 0; line < LINES; ++line) {
    const Envelope empty = {(Site)0, (Site)0, 0};
    envelopes[line] = empty;
  }

  for (uint start = 0; start < length; start += AHEAD) {
    Square loaded[AHEAD][LINES];
#pragma unroll
    for (uint ahead = 0; ahead < AHEAD; ++ahead) {
      const uint voxel = first + min(start + ahead, length - 1) * step;
      for (uint line = 0; line < LINES; ++line) {
        loaded[ahead][line] = fromFlanks ? square_along_x(flanks[voxel / 32], x + line, pass) : squares[voxel + line];
      }
    }
#pragma unroll
    for (uint ahead = 0; ahead < AHEAD; ++ahead) {
      for (uint line = 0; line < LINES; ++line) {
        if (start + ahead >= length || loaded[ahead][line] > cutoff) continue;
        push_site(envelopes + line, stack + line * (length + 1), stride, weight, start + ahead, loaded[ahead][line]);
      }
    }
  }

  for (uint position = length; position-- > 0;) {
    const uint voxel = first + position * step;
    const uint insideBits = pass.insideUse != IGNORED ? inside[voxel / 32] >> x % 32 : 0;
    Square least[LINES];
    for (uint line = 0; line < LINES; ++line) {
      least[line] = least_square(envelopes + line, stack + line * (length + 1), stride, weight, position);
    }
    if (!pass.isLast) {
      for (uint line = 0; line < LINES; ++line) squares[voxel + line] = least[line];
      continue;
    }
    for (uint line = 0; line < LINES; ++line) {
      distances[voxel + line] = distance_of(least[line], pass, insideBits >> line);
    }
  }
}

KERNEL sweep_y(const Grid grid, const Pass pass, global const int4* restrict flanks, global Square* squares,
               global const uint* restrict inside, global float* distances, global Site* restrict stacks) {
  const uint pitch = 32 * grid.rowWords;
  FOR_EACH(bundle, pitch / LINES * grid.depth) {
    const uint x = bundle * LINES % pitch, z = bundle * LINES / pitch;
    if (x >= grid.width) continue;
    sweep(true, pass, x, z * grid.height * pitch + x, pitch, grid.height, flanks, squares, inside, distances, stacks);
  }
}

// `distances` may be `squares`: a line is read whole before any of it is written.
KERNEL sweep_z(const Grid grid, const Pass pass, global const int4* restrict flanks, global Square* squares,
               global const uint* restrict inside, global float* distances, global Site* restrict stacks) {
  const uint pitch = 32 * grid.rowWords;
  FOR_EACH(bundle, pitch / LINES * grid.height) {
    const uint x = bundle * LINES % pitch;
    if (x >= grid.width) continue;
    sweep(false, pass, x, bundle * LINES, pitch * grid.height, grid.depth, flanks, squares, inside, distances, stacks);
  }
}
