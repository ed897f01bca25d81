// Sets *differ unless two buffers hold the same bytes. Every writer stores 1.
KERNEL compare_buffers(global const uint4* a, global const uint4* b, const uint count, global uint* differ) {
  uint4 difference = 0;
  FOR_EACH(i, count) difference |= a[i] ^ b[i];
  if (any(difference != 0)) racy_store(differ, 1);
}
