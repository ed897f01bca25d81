// The furthest pair among each region's corners. Two far voxels bound it from below, and only the voxels that could
// beat them are compared with one another.
#include "regions/teams.cl"

INLINE double square_between(const double3 spacing, const double3 one, const double3 other) {
  const double3 apart = (one - other) * spacing, squares = apart * apart;
  return (squares.x + squares.y) + squares.z;
}

#define POINT(voxel) convert_double3(indices_of(grid, voxel))

// The square of the distance as a float's bits, above the voxel.
INLINE ulong furthest_from(const Grid grid, const double3 spacing, global const uint* members, const uint slot,
                           const Team team, const double3 from, local ulong* shared) {
  ulong best = 0;
  FOR_EACH_MEMBER(i, members, slot) {
    best = max(best, upsample(as_uint((float)square_between(spacing, POINT(members[i]), from)), members[i]));
  }
  REDUCE_TEAM(best, shared, max);
  return best;
}

INLINE void measure_diameter(const Grid grid, const double3 spacing, global const uint* members, const uint slot,
                             const Team team, global uint* candidates, global uint* counter, local ulong* shared,
                             global double* out) {
  // In these units no square is too large or too small for a float.
  const double3 relative = spacing / fmax(fmax(spacing.x, spacing.y), spacing.z);
  const double3 one = POINT((uint)furthest_from(grid, relative, members, slot, team, (double3)0, shared));
  const double3 other = POINT((uint)furthest_from(grid, relative, members, slot, team, one, shared));
  const double3 centre = (one + other) / 2;
  const double radius = sqrt((double)as_float((uint)(furthest_from(grid, relative, members, slot, team, centre, shared) >> 32)));
  const double least = fmax(sqrt(square_between(relative, one, other)) - radius * 1.000001, 0.0);
  FOR_EACH_MEMBER(i, members, slot) {
    if (square_between(relative, POINT(members[i]), centre) >= least * least) candidates[atomic_inc(counter)] = members[i];
  }
  if (team.size > 1) barrier(CLK_GLOBAL_MEM_FENCE);
  const uint count = atomic_or(counter, 0);
  double greatest = 0;
  for (uint i = team.lane; i < count; i += team.size) {
    const double3 point = POINT(candidates[i]);
    for (uint j = 0; j < i; ++j) greatest = max(greatest, square_between(spacing, point, POINT(candidates[j])));
  }
  ulong bits = as_ulong(greatest);
  REDUCE_TEAM(bits, shared, max);
  if (team.lane == 0) out[slot] = member_count(members, slot) == 0 ? NAN : sqrt(as_double(bits));
}

// `candidates` is as large as `members`, and has a 0 for each slot at its start.
KERNEL diameter_regions(const Grid grid, const uint slots, global double* out, const uint firstOut, const double4 spacing,
                        global const uint* restrict members, global uint* candidates) {
  local ulong shared[GROUP];
  FOR_EACH_REGION(slots, member_count(members, slot),
                  measure_diameter(grid, spacing.xyz, members, slot, team, candidates + members[slot], candidates + slot,
                                   shared, out + firstOut));
}
