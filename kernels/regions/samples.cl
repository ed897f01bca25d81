// The values that a region's measurement takes: an image's at some voxels, less another's at others, and any of the
// whole grid that the second make up for.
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
  const Grid grid, const uint slots, global double *restrict out, const Encoding encoding, global const uchar *image, \
      global const uint *members, const uint sides, const Encoding outerEncoding, global const uchar *outerImage, \
      global const uint *outerMembers
#define DECLARE_SAMPLES const Sample added = {encoding, image, members}, removed = {outerEncoding, outerImage, outerMembers}
#define SAMPLE_COUNT (member_count(members, slot) + (sides > 1 ? member_count(outerMembers, slot) : 0))

INLINE float value_of_member(const Grid grid, const Sample sample, const uint member) {
  const uint voxel = sample.members[member];
  if (sample.encoding.bytes == 4) return ((global const float*)sample.image)[voxel];
  if (sample.encoding.bytes == 1) return sample.image[voxel];
  if (sample.encoding.isSigned) return ((global const short*)sample.image)[voxel];
  if (sample.encoding.bytes == 2) return ((global const ushort*)sample.image)[voxel];
  const int3 at = indices_of(grid, voxel);
  return sample.encoding.axis == 0 ? at.x : sample.encoding.axis == 1 ? at.y : at.z;
}
