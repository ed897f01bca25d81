// Small kernels that nearly every run needs. Numbers and bools live in slots of one table.
#include "lib/exact.cl"
#include "lib/ranges.cl"

KERNEL fill_words(global uint* words, const uint count, const uint value) { FOR_EACH(i, count) words[i] = value; }

KERNEL set_number(global Real* numbers, const Real value, const uint out) {
  if (get_global_id(0) == 0) numbers[out] = value;
}

#define truth_of(condition) real_of_float((condition) ? 1.0f : 0.0f)

// The generated code has a case for each operator that declares code on numbers.
KERNEL number_operation(global Real* numbers, const uint operation, const uint left, const uint right, const uint out) {
  if (get_global_id(0) > 0) return;
  const Real a = numbers[left], b = numbers[right];
  switch (operation) {
#include "generated"
  }
}

// One group.
KERNEL finish_count(global const uint* partials, const uint count, global Real* numbers, const uint out) {
  uint total = 0;
  FOR_EACH_IN_GROUP(i, count) total += partials[i];
  local uint shared;
  total = sum_group(total, &shared);
  if (get_local_id(0) == 0) numbers[out] = real_of_whole(total);
}

// One group.
KERNEL finish_range(global const float2* partials, const uint count, const uint highest, global Real* numbers,
                    const uint out) {
  float2 range = EMPTY_RANGE;
  FOR_EACH_IN_GROUP(i, count) range = join_ranges(range, partials[i]);
  local float2 shared[GROUP];
  REDUCE_GROUP(range, shared, join_ranges);
  if (get_local_id(0) == 0) numbers[out] = real_of_float(end_of_range(range, highest));
}

KERNEL count_to_number(global const uint* counts, const uint index, global Real* numbers, const uint out) {
  if (get_global_id(0) == 0) numbers[out] = real_of_whole(counts[index]);
}
