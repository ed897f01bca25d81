// The search of argmax and argmin. A voxel's score has its value above its inverted index, so the greatest score is
// the first of the best voxels; 0 is no voxel. With ATOMIC all groups meet in one score, else each writes its own.
#include "lib/voxel_formula.cl"
#ifdef ATOMIC
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
#endif

INLINE ulong score_of(const float value, const uint voxel) {
  return isnan(value) ? 0 : (ulong)ordered_key(value) << 32 | ~voxel;
}

// `sign` is -1 for the least value.
KERNEL best_voxel(const Grid grid, const float sign, global ulong* restrict scores FORMULA_PARAMETERS) {
  float8 best = NAN;
  uint8 where = 0;
  BEGIN_FORMULA;
  FOR_EACH(octet, 4 * grid.words) {
    const Octet voxels = EVALUATE(octet);
    const float8 value = voxels.value * sign;
    // Any number beats the NaN that stands for nothing yet.
    const int8 better = ~(value <= best) & (value == value) & unpack_bits(voxels.bits);
    best = better ? value : best;
    where = better ? (uint8)(8 * octet) : where;
  }
#define SCORE(lane) score_of(best.s##lane, where.s##lane + lane)
  ulong score = max(max(max(SCORE(0), SCORE(1)), max(SCORE(2), SCORE(3))),
                    max(max(SCORE(4), SCORE(5)), max(SCORE(6), SCORE(7))));
  local ulong shared[GROUP];
  REDUCE_GROUP(score, shared, max);
  if (get_local_id(0) > 0) return;
#ifdef ATOMIC
  atom_max(scores, score);
#else
  scores[get_group_id(0)] = score;
#endif
}
