KERNEL copy(global const uint4* restrict from, const uint count, global uint4* restrict to) {
  FOR_EACH(i, count) to[i] = from[i];
}
