// The exact Euclidean distance transform: along x from the bits themselves, then an envelope along y and along z.
// Squared distances are whole numbers of a unit that the host picks; see ops/metric.hpp.
#include "envelope.cl"

#define FAR 1.8446743e19f

// A CPU follows 16 lines at once, which fill a cache line. A GPU follows one, and loads ahead to hide the latency.
#define LINES (CPU_SHAPE ? 16 : 1)
#define AHEAD (CPU_SHAPE ? 1 : 8)

// For each word: its bits, and the x of the nearest set bit in the words to its left and to its right.
KERNEL flank_words(const Grid grid, global const uint* restrict sites, global int4* restrict flanks) {
  FOR_EACH(row, grid.height * grid.depth) {
    const uint first = row * grid.rowWords;
    int left = -(1 << 22), right = 1 << 22;
    for (uint column = 0; column < grid.rowWords; ++column) {
      const uint bits = sites[first + column];
      flanks[first + column] = (int4)((int)bits, left, 0, 0);
      if (bits != 0) left = 32 * column + 31 - clz(bits);
    }
    for (uint column = grid.rowWords; column-- > 0;) {
      const uint bits = sites[first + column];
      flanks[first + column].z = right;
      if (bits != 0) right = 32 * column + lowest_bit(bits);
    }
  }
}

typedef struct {
  ulong weightX, weight;
  ulong cutoff;  // squares past this count as no site at all
  double unitSquared;
  uint reachX;   // the same, as a distance along x
  uint isLast, isSigned;
  uint stackCount;
} Pass;

INLINE Square square_along_x(const int4 flank, const int x, const Pass pass) {
  const uint toLeft = (uint)flank.x << (31 - x % 32), toRight = (uint)flank.x >> x % 32;
  const uint gap = min(toLeft != 0 ? clz(toLeft) : (uint)(x - flank.y), toRight != 0 ? lowest_bit(toRight) : (uint)(flank.z - x));
  return gap <= pass.reachX ? (Square)pass.weightX * gap * gap : NO_SQUARE;
}

// Sweeps LINES neighbouring lines of `length` voxels, which start at voxel `first` and go in steps of `step`.
INLINE void sweep(const bool fromFlanks, const Pass pass, const uint x, const uint first, const uint step,
                  const uint length, global const int4* flanks, global Square* squares, global const uint* inside,
                  global float* distances, global Site* stacks) {
  const uint stride = CPU_SHAPE ? 1 : pass.stackCount;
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
    const uint negative = pass.isSigned ? inside[voxel / 32] >> x % 32 : 0;
    Square least[LINES];
    for (uint line = 0; line < LINES; ++line) {
      least[line] = least_square(envelopes + line, stack + line * (length + 1), stride, weight, position);
    }
    if (!pass.isLast) {
      for (uint line = 0; line < LINES; ++line) squares[voxel + line] = least[line];
      continue;
    }
    for (uint line = 0; line < LINES; ++line) {
      const float distance = least[line] == NO_SQUARE ? FAR : (float)sqrt((double)least[line] * pass.unitSquared);
      distances[voxel + line] = as_float(as_uint(distance) | negative >> line << 31);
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
