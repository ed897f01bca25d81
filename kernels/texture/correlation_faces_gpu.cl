// The GPU's shape of correlation_faces.cl. A group has a face for each work-item, as bytes in local memory.
typedef double Real;
#include "texture/pearson.cl"
#include "texture/correlation_faces.cl"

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

// Adds the squared counts of the boxes in some segments of eight to `squares`. A work-item slides four bins at a time
// over one segment. `usedPairs` has a bit for each two words, which is 0 if no face has used them.
INLINE void add_squares(const Box box, const uint firstSegment, const uint segments, const uint usedPairs,
                        local const uint* faces, local uint* squares) {
  const uint segment = firstSegment + get_local_id(0) % segments, turns = GROUP / segments;
  const uint first = MARGIN - box.radiusX, end = MARGIN + box.radiusX;
  if (get_local_id(0) >= turns * segments) return;
  uint sums[8] = {0};
  bool hasSums = false;
  for (uint word = get_local_id(0) / segments; word < (box.count + 3) / 4; word += turns) {
    if ((usedPairs >> word / 2 & 1) == 0) continue;
    hasSums = true;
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
  for (uint x = 0; x < 8 && hasSums; ++x) atomic_add(squares + slot_of(x) + segment, sums[x]);
}

KERNEL correlate_faces(const Grid grid, const Box box, global const uchar* restrict bins,
                       global const uint* restrict target, global const double2* restrict targetSums,
                       local uint* faces, global float* restrict out) {
  local ulong weights[256], faceWeights[COLUMNS];
  local uint squares[COLUMNS];
  // For even and odd rows, a bit for each segment in which a face changed.
  local uint changedSegments[2], usedPairs;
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
  if (self == 0) changedSegments[0] = changedSegments[1] = usedPairs = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  local uint* const face = faces + slot_of(MARGIN + self);
  ulong faceWeight = x < width ? (ulong)faceVoxels << OUTSIDE_BIT : 0;
  uint ownPairs = 0;

  float result = 0;
  for (int y = stretch.leadY; y < stretch.endY; ++y) {
    const Step step = step_to(grid, box, stretch, bins, y);
    const uint pairsBefore = ownPairs;
    bool changed = false;
    // Nobody shares a face: the atomic is a single instruction that need not wait for the update before it.
    for (uint z = 0; z < (x < width ? stretch.depth : 0); z += 4) {
      uint in[4], gone[4];
#pragma unroll
      for (uint i = 0; i < 4; ++i) {
        // Loading whether or not a voxel is there costs less than a branch.
        const uint offset = min(z + i, stretch.depth - 1) * stretch.slice + x;
        in[i] = bitselect(box.count, (uint)step.entering[offset], 0u - step.enters);
        gone[i] = bitselect(box.count, (uint)step.leaving[offset], 0u - step.leaves);
      }
#pragma unroll
      for (uint i = 0; i < 4; ++i) {
        if (in[i] == gone[i] | z + i >= stretch.depth) continue;
        atomic_add(face + in[i] / 4 * COLUMNS, (uint)(in[i] != box.count) << in[i] % 4 * 8);
        atomic_sub(face + gone[i] / 4 * COLUMNS, (uint)(gone[i] != box.count) << gone[i] % 4 * 8);
        faceWeight += weights[in[i]] - weights[gone[i]];
        ownPairs |= 1u << in[i] / 8;
        changed = true;
      }
    }
    faceWeights[MARGIN + self] = faceWeight;
    if (ownPairs != pairsBefore) atomic_or(&usedPairs, ownPairs);
    if (y == stretch.firstY ? x < width : changed && y > stretch.firstY) {
      atomic_or(changedSegments + (y & 1), 1u << self / 8);
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    const uint changes = changedSegments[y & 1];
    const int reach = (box.radiusX + 7) / 8, firstSegment = max((int)lowest_bit(changes) - reach, 0);
    const uint segments = changes == 0 ? 0 : min(32 - (int)clz(changes) + reach, GROUP / 8) - firstSegment;
    const bool isNew = self / 8 - firstSegment < segments;
    if (segments > 0) add_squares(box, firstSegment, segments, usedPairs, faces, squares);
    ulong weight = 0;
    for (int away = -box.radiusX; isNew && away <= box.radiusX; ++away) weight += faceWeights[MARGIN + self + away];
    barrier(CLK_LOCAL_MEM_FENCE);

    if (self == 0) changedSegments[y & 1] = 0;
    if (isNew) {
      result = pearson(box.count, (right - left) * faceVoxels - (uint)(weight >> OUTSIDE_BIT), squares[slot_of(self)],
                       weight & ((1ul << OUTSIDE_BIT) - 1), *targetSums);
      squares[slot_of(self)] = 0;
    }
    if (hasResult && y >= stretch.firstY) out[stretch.ownSlice + y * stretch.pitch + x] = result;
  }
}
