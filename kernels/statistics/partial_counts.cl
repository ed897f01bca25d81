// Writes a group's count, for finish_count to add up.
#define WRITE_PARTIAL_COUNT(partials, count) \
  local uint shared[GROUP];                  \
  REDUCE_GROUP(count, shared, PLUS);         \
  if (get_local_id(0) == 0) partials[get_group_id(0)] = count
