// The GPU's shape of correlation_faces.cl. A group has a face for each work-item, as bytes in local memory.
//
// A row is a chain of waits between barriers, so loads are made in batches, and the image is read a row ahead.
#include "texture/pearson.cl"
#include "texture/correlation_faces.cl"

// Empty faces on either side of the group's, and so the widest radius.
#define MARGIN 16
#define COLUMNS (GROUP + 2 * MARGIN)
#define CHUNKS (GROUP / 16)
// Odd, so that the work-items of neighbouring segments keep to their own banks.
#define SEGMENT 9
#define FACE_BATCH 4

INLINE uint sum_of_squares(const uint2 halves) {
  const uint2 low = halves & 0xffff, high = halves >> 16;
  return low.x * low.x + low.y * low.y + high.x * high.x + high.y * high.y;
}

#define spread_bytes(word) ((uint2)((word), (word) >> 8) & 0x00ff00ff)

// Adds the squared counts of the boxes in some segments to `squares`. A work-item slides four bins at a time over one
// segment. `usedPairs` has a bit for each two words, which is 0 if no face has used them.
INLINE void add_squares(const Box box, const uint firstColumn, const uint segments, const uint usedPairs,
                        local const uint* faces, local uint* squares) {
  // Ten bits of a reciprocal are enough for these quotients.
  const float share = half_recip((float)segments);
  const uint turns = (GROUP + 0.5f) * share, turn = ((uint)get_local_id(0) + 0.5f) * share;
  const uint column = firstColumn + (get_local_id(0) - turn * segments) * SEGMENT;
  if (turn >= turns) return;
  uint sums[SEGMENT] = {0};
  bool hasSums = false;
  ROLLED for (uint word = turn; word < (box.count + 3) / 4; word += turns) {
    if ((usedPairs >> word / 2 & 1) == 0) continue;
    hasSums = true;
    local const uint* const leaving = faces + word * COLUMNS + MARGIN + column - box.radiusX;
    local const uint* entering = leaving;
    uint2 counts = 0;
    ROLLED for (int pair = 0; pair < box.radiusX; ++pair, entering += 2) {
      counts += spread_bytes(entering[0]) + spread_bytes(entering[1]);
    }
#pragma unroll
    for (uint x = 0; x < SEGMENT; ++x) {
      counts += spread_bytes(entering[x]);
      sums[x] += sum_of_squares(counts);
      counts -= spread_bytes(leaving[x]);
    }
  }
  if (!hasSums) return;
#pragma unroll
  for (uint x = 0; x < SEGMENT; ++x) atomic_add(squares + column + x, sums[x]);
}

// Moves a face on by the voxels at `edge`, and gives the change in its weight.
INLINE ulong slide_face(const Box box, const uint depth, local const uchar* edge, local const ulong* weights,
                        local uint* face, uint* ownPairs) {
  ulong change = 0;
  ROLLED for (uint z = 0; z < depth; z += FACE_BATCH, edge += 2 * FACE_BATCH * GROUP) {
    uint in[FACE_BATCH], gone[FACE_BATCH];
#pragma unroll
    for (uint i = 0; i < FACE_BATCH; ++i) {
      in[i] = z + i < depth ? edge[2 * i * GROUP] : box.count, gone[i] = z + i < depth ? edge[(2 * i + 1) * GROUP] : box.count;
    }
#pragma unroll
    for (uint i = 0; i < FACE_BATCH; ++i) change += weights[in[i]] - weights[gone[i]], *ownPairs |= 1u << in[i] / 8;
#pragma unroll
    for (uint i = 0; i < FACE_BATCH; ++i) {
      // Nobody shares a face: the atomic is a single instruction that need not wait for the update before it.
      if (in[i] != box.count) atomic_add(face + in[i] / 4 * COLUMNS, 1u << in[i] % 4 * 8);
      if (gone[i] != box.count) atomic_add(face + gone[i] / 4 * COLUMNS, ~0u << gone[i] % 4 * 8);
    }
  }
  return change;
}

// Neighbouring groups overlap, since a box needs the faces on both sides. Each starts `groupStep` after the last.
KERNEL correlate_faces(const Grid grid, const Box box, global const uchar* restrict bins,
                       global const uint* restrict target, global const Target* restrict targetSums,
                       local uint4* edges, global float* restrict out, const int groupStep) {
  local ulong weights[256], faceWeights[COLUMNS];
  local uint squares[GROUP + SEGMENT];
  // A bit for each chunk of 16 columns in which the edges differ.
  local uint differing[2], usedPairs;
  local uint* const faces = (local uint*)(edges + 2 * (2 * box.radiusZ + 1) * CHUNKS);
  const uint self = get_local_id(0), stretches = grid.depth * box.stretches;
  const Stretch stretch = stretch_of(grid, box, get_group_id(0) % stretches);
  const int firstX = get_group_id(0) / stretches * groupStep, x = firstX + self, width = grid.width;
  const int left = max(x - box.radiusX, 0), right = min(x + box.radiusX + 1, width);
  const bool hasResult = x < width && left >= firstX && (x < firstX + groupStep + box.radiusX || firstX + GROUP >= width);
  const uint faceVoxels = (2 * box.radiusY + 1) * stretch.depth;
  // Each work-item fetches one chunk of the edges in one slice.
  const uint chunk = self % CHUNKS, slice = self / CHUNKS, fetched = slice * stretch.slice + firstX + 16 * chunk;
  const bool fetches = slice < stretch.depth && firstX + 16 * chunk < width;

  load_weights(box, target, weights);
  FOR_EACH_IN_GROUP(i, (box.count / 4 + 1) * COLUMNS + MARGIN) faces[i] = 0;
  FOR_EACH_IN_GROUP(i, COLUMNS) faceWeights[i] = 0;
  FOR_EACH_IN_GROUP(i, GROUP + SEGMENT) squares[i] = 0;
  if (self == 0) differing[0] = differing[1] = usedPairs = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  ulong faceWeight = x < width ? (ulong)faceVoxels << OUTSIDE_BIT : 0;
  uint ownPairs = 0;

  float result = 0;
  // The first turn only fetches.
  for (int y = stretch.leadY - 1; y < stretch.endY; ++y) {
    const Step step = step_to(grid, box, stretch, bins, y + 1);
    uint4 in = box.count * 0x01010101u, gone = in;
    if (fetches && step.enters) in = *(global const uint4*)(step.entering + fetched);
    if (fetches && step.leaves) gone = *(global const uint4*)(step.leaving + fetched);

    const uint changes = differing[y & 1], pairsBefore = ownPairs;
    faceWeight += slide_face(box, x < width && changes >> self / 16 & 1 ? stretch.depth : 0, (local const uchar*)edges + self,
                             weights, faces + MARGIN + self, &ownPairs);
    faceWeights[MARGIN + self] = faceWeight;
    if (ownPairs != pairsBefore) atomic_or(&usedPairs, ownPairs);
    barrier(CLK_LOCAL_MEM_FENCE);

    if (self == 0) differing[y & 1] = 0;
    const uint news = y < stretch.firstY ? 0 : y == stretch.firstY ? ~0u : changes;
    const int firstColumn = max(16 * (int)lowest_bit(news) - box.radiusX, 0);
    const int columns = news == 0 ? 0 : min(16 * (32 - (int)clz(news)) + box.radiusX, min(width - firstX, GROUP)) - firstColumn;
    const uint segments = (columns + SEGMENT - 1) / SEGMENT;
    const bool isNew = self - firstColumn < segments * SEGMENT;
    if (segments > 0) add_squares(box, firstColumn, segments, usedPairs, faces, squares);
    local const ulong* const own = faceWeights + MARGIN + self;
    ulong weight = faceWeight;
    ROLLED for (int away = isNew ? box.radiusX : 0; away > 0; --away) weight += own[-away] + own[away];
    if (fetches) edges[2 * slice * CHUNKS + chunk] = in, edges[(2 * slice + 1) * CHUNKS + chunk] = gone;
    const uint4 difference = in ^ gone;
    if ((difference.x | difference.y | difference.z | difference.w) != 0) atomic_or(differing + (~y & 1), 1u << chunk);
    barrier(CLK_LOCAL_MEM_FENCE);

    if (isNew) {
      result = pearson(box.count, (right - left) * faceVoxels - (uint)(weight >> OUTSIDE_BIT), squares[self],
                       weight & ((1ul << OUTSIDE_BIT) - 1), *targetSums);
      squares[self] = 0;
    }
    if (hasResult && y >= stretch.firstY) out[stretch.ownSlice + y * stretch.pitch + x] = result;
  }
}
