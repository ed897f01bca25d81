// A kernel stores its chain's image or mask, or each group's count of the mask, for finish_count to add up.
#define GIVES_IMAGE 0
#define GIVES_MASK 1
#define GIVES_COUNTS 2

INLINE void write_count(const uint output, const uint count, local uint* total, global uint* counts) {
  const uint sum = sum_group(count, total);
  if (get_local_id(0) == 0 && output == GIVES_COUNTS) counts[get_group_id(0)] = sum;
}
