// The sum of `value` over the work-items before this one, and in `total` over the whole group.
INLINE uint scan_group(const uint value, local uint* shared, uint* total) {
  const uint self = get_local_id(0);
  uint sum = value;
#pragma unroll 1
  for (uint span = 1; span < GROUP; span *= 2) {
    shared[self] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (self >= span) sum += shared[self - span];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  shared[self] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  *total = shared[GROUP - 1];
  barrier(CLK_LOCAL_MEM_FENCE);
  return sum - value;
}
