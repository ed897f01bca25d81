// The values that a region's measurement takes: an image's at some voxels, less another's at others, and any of the
// whole grid that the second make up for.
#include "lib/exact.cl"
#include "regions/teams.cl"

// See engine/ops/regions/measures.cpp.
typedef struct {
  uint bytes, isSigned;
  uint axis;  // with no bytes, the value is the voxel's index along it
} Encoding;

typedef struct {
  Encoding encoding;
  global const uchar* image;
  global const uint* members;
} Sample;

#define SAMPLE_PARAMETERS                                                                                       \
  const Grid grid, const uint slots, global Real *restrict out, const Encoding encoding, global const uchar *image, \
      global const uint *members, const uint sides, const Encoding outerEncoding, global const uchar *outerImage, \
      global const uint *outerMembers
#define DECLARE_SAMPLES const Sample added = {encoding, image, members}, removed = {outerEncoding, outerImage, outerMembers}
#define SAMPLE_COUNT (member_count(members, slot) + (sides > 1 ? member_count(outerMembers, slot) : 0))

// A GPU's work-item would spend a large region waiting for one load after another, so it asks for several at once.
#define BATCH (CPU_SHAPE ? 1 : 8)
#define FOR_EACH_IN_BATCH(i) _Pragma("unroll") for (uint i = 0; i < BATCH; ++i)

INLINE void load_batch(const Grid grid, const Sample sample, const uint first, const uint end, const uint stride,
                       float* values) {
  uint voxels[BATCH];
  FOR_EACH_IN_BATCH(i) voxels[i] = sample.members[min(first + i * stride, end - 1)];
  if (sample.encoding.bytes == 4) {
    FOR_EACH_IN_BATCH(i) values[i] = ((global const float*)sample.image)[voxels[i]];
  } else if (sample.encoding.bytes == 2) {
    FOR_EACH_IN_BATCH(i) {
      const ushort bits = ((global const ushort*)sample.image)[voxels[i]];
      values[i] = sample.encoding.isSigned ? as_short(bits) : bits;
    }
  } else if (sample.encoding.bytes == 1) {
    FOR_EACH_IN_BATCH(i) values[i] = sample.image[voxels[i]];
  } else {
    FOR_EACH_IN_BATCH(i) {
      const int3 at = indices_of(grid, voxels[i]);
      values[i] = sample.encoding.axis == 0 ? at.x : sample.encoding.axis == 1 ? at.y : at.z;
    }
  }
}

// Has the statement done with each `value` of a team's share.
#define FOR_EACH_VALUE(sample, statement)                                                              \
  for (uint first = sample.members[slot] + team.lane, end = sample.members[slot + 1]; first < end;     \
       first += BATCH * team.size) {                                                                   \
    float batch[BATCH];                                                                                \
    load_batch(grid, sample, first, end, team.size, batch);                                            \
    FOR_EACH_IN_BATCH(place) {                                                                         \
      const float value = batch[place];                                                                \
      if (first + place * team.size < end) statement;                                                  \
    }                                                                                                  \
  }
