// The furthest pair among each region's corners. Two far voxels bound it from below, and only the voxels that could
// beat them are compared with one another.
#include "lib/exact.cl"
#include "regions/teams.cl"

typedef struct {
  Real x, y, z;
} Spacing;

INLINE Real square_between(const Spacing spacing, const float3 one, const float3 other) {
  const float3 apart = one - other;
  const Real x = times(real_of_float(apart.x), spacing.x), y = times(real_of_float(apart.y), spacing.y);
  const Real z = times(real_of_float(apart.z), spacing.z);
  return plus(plus(times(x, x), times(y, y)), times(z, z));
}

// Floats serve to choose the candidates.
INLINE float rough_square(const float3 relative, const float3 one, const float3 other) {
  const float3 apart = (one - other) * relative, squares = apart * apart;
  return squares.x + squares.y + squares.z;
}

#define POINT(voxel) convert_float3(indices_of(grid, voxel))

// The square of the distance as a float's bits, above the voxel.
INLINE ulong furthest_from(const Grid grid, const float3 relative, global const uint* members, const uint slot,
                           const Team team, const float3 from, local ulong* shared) {
  ulong best = 0;
  FOR_EACH_MEMBER(i, members, slot) {
    best = max(best, upsample(as_uint(rough_square(relative, POINT(members[i]), from)), members[i]));
  }
  REDUCE_TEAM(best, shared, max);
  return best;
}

INLINE void measure_diameter(const Grid grid, const Spacing spacing, const float3 relative, global const uint* members, const uint slot,
                             const Team team, global uint* candidates, global uint* counter, local ulong* shared,
                             global Real* out) {
  const float3 one = POINT((uint)furthest_from(grid, relative, members, slot, team, (float3)0, shared));
  const float3 other = POINT((uint)furthest_from(grid, relative, members, slot, team, one, shared));
  const float3 centre = (one + other) * 0.5f;
  const float radius = sqrt(as_float((uint)(furthest_from(grid, relative, members, slot, team, centre, shared) >> 32)));
  const float least = fmax(sqrt(rough_square(relative, one, other)) - radius * 1.0001f, 0.0f);
  FOR_EACH_MEMBER(i, members, slot) {
    if (rough_square(relative, POINT(members[i]), centre) >= least * least) candidates[atomic_inc(counter)] = members[i];
  }
  if (team.size > 1) barrier(CLK_GLOBAL_MEM_FENCE);
  const uint count = atomic_or(counter, 0);
  // The bits of sizes are in their order.
  ulong greatest = 0;
  for (uint i = team.lane; i < count; i += team.size) {
    const float3 point = POINT(candidates[i]);
    for (uint j = 0; j < i; ++j) greatest = max(greatest, bits_of(square_between(spacing, point, POINT(candidates[j]))));
  }
  REDUCE_TEAM(greatest, shared, max);
  if (team.lane == 0) out[slot] = member_count(members, slot) == 0 ? real_of_float(NAN) : square_root(real_of_bits(greatest));
}

// `candidates` is as large as `members`, and has a 0 for each slot at its start.
KERNEL diameter_regions(const Grid grid, const uint slots, global Real* out, const uint firstOut, const Spacing spacing,
                        global const uint* restrict members, global uint* candidates) {
  local ulong shared[GROUP];
  // In these units no square is too large for a float.
  const Real widest = real_of_bits(max(max(bits_of(spacing.x), bits_of(spacing.y)), bits_of(spacing.z)));
  const float3 relative = (float3)(float_of(over(spacing.x, widest)), float_of(over(spacing.y, widest)), float_of(over(spacing.z, widest)));
  FOR_EACH_REGION(slots, member_count(members, slot),
                  measure_diameter(grid, spacing, relative, members, slot, team, candidates + members[slot], candidates + slot,
                                   shared, out + firstOut));
}
