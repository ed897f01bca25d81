// A region's voxels, from gather_members, are measured by a team: a whole group, or one work-item if they are few.
#define FEW_MEMBERS 32

typedef struct {
  uint lane, size;
} Team;

INLINE uint member_count(global const uint* members, const uint slot) { return members[slot + 1] - members[slot]; }

// Has `statement` done with each `slot` and its `team`. A group's choices are the same for all its work-items.
#define FOR_EACH_REGION(slots, voxelCount, statement)                                        \
  FOR_EACH(slot, slots) {                                                                    \
    const Team team = {0, 1};                                                                \
    if (GROUP == 1 || (voxelCount) <= FEW_MEMBERS) statement;                                \
  }                                                                                          \
  for (uint slot = get_group_id(0); GROUP > 1 && slot < (slots); slot += get_num_groups(0)) { \
    const Team team = {get_local_id(0), GROUP};                                              \
    if ((voxelCount) > FEW_MEMBERS) statement;                                               \
  }

#define FOR_EACH_MEMBER(i, members, slot) \
  for (uint i = (members)[slot] + team.lane, i##End = (members)[slot + 1]; i < i##End; i += team.size)
#define REDUCE_TEAM(value, shared, combine) \
  if (team.size > 1) REDUCE_GROUP(value, shared, combine)

INLINE int3 indices_of(const Grid grid, const uint voxel) {
  const Place at = place_of(grid, voxel / 32);
  return (int3)(32 * at.column + voxel % 32, at.y, at.z);
}
