// The GPU's shape of correlation_faces.cl. A group has a face for each work-item, as bytes in local memory.
typedef double Real;
#include "texture/pearson.cl"
#include "texture/correlation_faces.cl"

// Empty faces on either side of the group's, and so the widest radius.
#define MARGIN 16
#define COLUMNS (GROUP + 2 * MARGIN)
#define CHUNKS (GROUP / 16)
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
#pragma unroll 1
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

// Copies the edges that enter and leave on the way to row `y`, slice by slice, and marks the chunks of 16 columns in
// which they differ.
INLINE void fetch_edges(const Grid grid, const Box box, const Stretch stretch, global const uchar* bins, const int firstX,
                        const int y, local uint4* edges, local uint* differing) {
  const Step step = step_to(grid, box, stretch, bins, y);
  const uint chunk = get_local_id(0) % CHUNKS, x = firstX + 16 * chunk;
  const uint4 outside = box.count * 0x01010101u;
#pragma unroll 1
  for (uint z = get_local_id(0) / CHUNKS; z < stretch.depth && x < grid.width; z += GROUP / CHUNKS) {
    const uint4 in = step.enters ? *(global const uint4*)(step.entering + (z * stretch.slice + x)) : outside;
    const uint4 gone = step.leaves ? *(global const uint4*)(step.leaving + (z * stretch.slice + x)) : outside;
    edges[2 * z * CHUNKS + chunk] = in, edges[(2 * z + 1) * CHUNKS + chunk] = gone;
    const uint4 difference = in ^ gone;
    if ((difference.x | difference.y | difference.z | difference.w) != 0) atomic_or(differing, 1u << chunk);
  }
}

// Neighbouring groups overlap, since a box needs the faces on both sides. Each starts `groupStep` after the last.
KERNEL correlate_faces(const Grid grid, const Box box, global const uchar* restrict bins,
                       global const uint* restrict target, global const double2* restrict targetSums,
                       local uint4* edges, global float* restrict out, const int groupStep) {
  local ulong weights[256], faceWeights[COLUMNS];
  local uint squares[COLUMNS];
  // For even and odd rows, a bit for each segment in which a face changed, and for each chunk in which one may.
  local uint changedSegments[2], differing[2], usedPairs;
  local uint* const faces = (local uint*)(edges + 2 * (2 * box.radiusZ + 1) * CHUNKS);
  const uint self = get_local_id(0), stretches = grid.depth * box.stretches;
  const Stretch stretch = stretch_of(grid, box, get_group_id(0) % stretches);
  const int firstX = get_group_id(0) / stretches * groupStep, x = firstX + self, width = grid.width;
  const int left = max(x - box.radiusX, 0), right = min(x + box.radiusX + 1, width);
  const bool hasResult = x < width && left >= firstX && (x < firstX + groupStep + box.radiusX || firstX + GROUP >= width);
  const uint faceVoxels = (2 * box.radiusY + 1) * stretch.depth;

  load_weights(box, target, weights);
  FOR_EACH_IN_GROUP(i, (box.count / 4 + 1) * COLUMNS) faces[i] = 0;
  FOR_EACH_IN_GROUP(i, COLUMNS) faceWeights[i] = 0, squares[i] = 0;
  if (self == 0) changedSegments[0] = changedSegments[1] = differing[0] = differing[1] = usedPairs = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  local uint* const face = faces + slot_of(MARGIN + self);
  ulong faceWeight = x < width ? (ulong)faceVoxels << OUTSIDE_BIT : 0;
  uint ownPairs = 0;

  float result = 0;
  // The first turn only fetches.
  for (int y = stretch.leadY - 1; y < stretch.endY; ++y) {
    const uint pairsBefore = ownPairs, depth = x < width && differing[y & 1] >> self / 16 & 1 ? stretch.depth : 0;
    local const uchar* edge = (local const uchar*)edges + self;
    bool changed = false;
#pragma unroll 1
    for (uint z = 0; z < depth; ++z, edge += 2 * GROUP) {
      const uint in = edge[0], gone = edge[GROUP];
      if (in == gone) continue;
      // Nobody shares a face: the atomic is a single instruction that need not wait for the update before it.
      atomic_add(face + in / 4 * COLUMNS, (uint)(in != box.count) << in % 4 * 8);
      atomic_sub(face + gone / 4 * COLUMNS, (uint)(gone != box.count) << gone % 4 * 8);
      faceWeight += weights[in] - weights[gone];
      ownPairs |= 1u << in / 8;
      changed = true;
    }
    faceWeights[MARGIN + self] = faceWeight;
    if (ownPairs != pairsBefore) atomic_or(&usedPairs, ownPairs);
    if (y == stretch.firstY ? x < width : changed && y > stretch.firstY) {
      atomic_or(changedSegments + (y & 1), 1u << self / 8);
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    if (y + 1 < stretch.endY) fetch_edges(grid, box, stretch, bins, firstX, y + 1, edges, differing + (~y & 1));
    if (self == 0) differing[y & 1] = 0;
    const uint changes = changedSegments[y & 1];
    const int reach = (box.radiusX + 7) / 8, firstSegment = max((int)lowest_bit(changes) - reach, 0);
    const uint segments = changes == 0 ? 0 : min(32 - (int)clz(changes) + reach, GROUP / 8) - firstSegment;
    const bool isNew = self / 8 - firstSegment < segments;
    if (segments > 0) add_squares(box, firstSegment, segments, usedPairs, faces, squares);
    ulong weight = 0;
#pragma unroll 1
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
