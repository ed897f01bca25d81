// Writes a group's sum and count, for finish_sum to add up.
#define WRITE_PARTIAL_SUM(partials, sum, count)                    \
  local double2 shared[GROUP];                                     \
  double2 partial = (double2)(sum, count);                         \
  REDUCE_GROUP(partial, shared, PLUS);                             \
  if (get_local_id(0) == 0) partials[get_group_id(0)] = partial
