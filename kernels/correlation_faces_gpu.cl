// The GPU's shape of correlation_faces.cl. A group has a face for each work-item, as bytes in local memory.
typedef double Real;
#include "pearson.cl"
#include "correlation_faces.cl"

// Empty faces on either side of the group's, and so the widest radius.
#define MARGIN 16
#define COLUMNS (GROUP + 2 * MARGIN)
// Neither neighbouring columns nor every eighth then share a bank.
#define slot_of(column) ((column) % 8 * (COLUMNS / 8) + (column) / 8)

INLINE uint sum_of_squares(const uint2 halves) {
  const uint2 low = halves & 0xffff, high = halves >> 16;
  return low.x * low.x + low.y * low.y + high.x * high.x + high.y * high.y;
}

#define spread_bytes(word) ((uint2)((word), (word) >> 8) & 0x00ff00ff)

// Adds each box's squared counts to `squares`. A work-item slides four bins at a time over eight voxels.
INLINE void add_squares(const Box box, local const uint* faces, local uint* squares) {
  const uint segment = get_local_id(0) % (GROUP / 8), first = MARGIN - box.radiusX, end = MARGIN + box.radiusX;
  uint sums[8] = {0};
  for (uint word = get_local_id(0) / (GROUP / 8); word <= box.count / 4; word += 8) {
    local const uint* const row = faces + word * COLUMNS + segment;
    uint2 counts = 0;
    for (uint column = first; column < end; column += 2) {
      counts += spread_bytes(row[slot_of(column)]) + spread_bytes(row[slot_of(column + 1)]);
    }
#pragma unroll
    for (uint x = 0; x < 8; ++x) {
      counts += spread_bytes(row[slot_of(end + x)]);
      sums[x] += sum_of_squares(counts);
      counts -= spread_bytes(row[slot_of(first + x)]);
    }
  }
#pragma unroll
  for (uint x = 0; x < 8; ++x) atomic_add(squares + slot_of(x) + segment, sums[x]);
}

KERNEL correlate_faces(const Grid grid, const Box box, global const uchar* restrict bins,
                       global const uint* restrict target, global const double2* restrict targetSums,
                       local uint* faces, global float* restrict out) {
  local ulong weights[256], faceWeights[COLUMNS];
  local uint squares[COLUMNS];
  local int changedRows[2];
  const uint self = get_local_id(0), stretches = grid.depth * box.stretches;
  const Stretch stretch = stretch_of(grid, box, get_group_id(0) % stretches);
  // Neighbouring groups overlap, since a box needs the faces on both sides.
  const int firstX = get_group_id(0) / stretches * (GROUP - 2 * box.radiusX), x = firstX + self, width = grid.width;
  const int left = max(x - box.radiusX, 0), right = min(x + box.radiusX + 1, width);
  const bool hasResult = x < width && left >= firstX && right <= firstX + GROUP;
  const uint faceVoxels = (2 * box.radiusY + 1) * stretch.depth;

  load_weights(box, target, weights);
  FOR_EACH_IN_GROUP(i, (box.count / 4 + 1) * COLUMNS) faces[i] = 0;
  FOR_EACH_IN_GROUP(i, COLUMNS) faceWeights[i] = 0, squares[i] = 0;
  if (self < 2) changedRows[self] = INT_MIN;
  barrier(CLK_LOCAL_MEM_FENCE);
  local uint* const face = faces + slot_of(MARGIN + self);
  ulong faceWeight = x < width ? (ulong)faceVoxels << OUTSIDE_BIT : 0;
  if (x < width) face[box.count / 4 * COLUMNS] = faceVoxels << box.count % 4 * 8;

  float result = 0;
  for (int y = stretch.leadY; y < stretch.endY; ++y) {
    const Step step = step_to(grid, box, stretch, bins, y);
    bool changed = y == stretch.firstY;
    // Nobody shares a face: the atomic is a single instruction that need not wait for the update before it.
    for (uint z = 0; z < (x < width ? stretch.depth : 0); z += 4) {
      uint in[4], gone[4];
#pragma unroll
      for (uint i = 0; i < 4; ++i) {
        const uint offset = (z + i) * stretch.slice + x;
        in[i] = step.enters && z + i < stretch.depth ? step.entering[offset] : box.count;
        gone[i] = step.leaves && z + i < stretch.depth ? step.leaving[offset] : box.count;
      }
#pragma unroll
      for (uint i = 0; i < 4; ++i) {
        if (in[i] == gone[i]) continue;
        atomic_add(face + in[i] / 4 * COLUMNS, 1u << in[i] % 4 * 8);
        atomic_sub(face + gone[i] / 4 * COLUMNS, 1u << gone[i] % 4 * 8);
        faceWeight += weights[in[i]] - weights[gone[i]];
        changed = true;
      }
    }
    faceWeights[MARGIN + self] = faceWeight;
    // Racing writers all store the same row.
    if (changed) racy_store(changedRows + (y & 1), y);
    barrier(CLK_LOCAL_MEM_FENCE);

    const bool isNew = y >= stretch.firstY && changedRows[y & 1] == y;
    ulong weight = 0;
    if (isNew) {
      add_squares(box, faces, squares);
      for (int away = -box.radiusX; away <= box.radiusX; ++away) weight += faceWeights[MARGIN + self + away];
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    if (isNew) {
      const uint outside = weight >> OUTSIDE_BIT;
      result = pearson(box.count, (right - left) * faceVoxels - outside, squares[slot_of(self)] - outside * outside,
                       weight & ((1ul << OUTSIDE_BIT) - 1), *targetSums);
      squares[slot_of(self)] = 0;
    }
    if (hasResult && y >= stretch.firstY) out[stretch.ownSlice + y * stretch.pitch + x] = result;
  }
}
