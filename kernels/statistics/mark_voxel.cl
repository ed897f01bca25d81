// What follows best_voxel.cl.

// One group.
KERNEL best_score(global const ulong* restrict scores, const uint count, global ulong* restrict best) {
  ulong score = 0;
  FOR_EACH_IN_GROUP(i, count) score = max(score, scores[i]);
  local ulong shared[GROUP];
  REDUCE_GROUP(score, shared, max);
  if (get_local_id(0) == 0) *best = score;
}

// A score of 0 names a voxel past the end of any image.
KERNEL mark_voxel(const Grid grid, global const ulong* restrict best, global uint* restrict mask) {
  const uint voxel = ~(uint)*best;
  FOR_EACH(word, grid.words) mask[word] = word == voxel / 32 ? 1u << voxel % 32 : 0;
}
