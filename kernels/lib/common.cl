// Comes before every kernel file. The host defines CPU_SHAPE, GROUP, RACE_CHECK, and as 0 or 1 what the device has:
// DOUBLES, EXACT_DIVISION and DENORMALS. GROUP is a power of two that the host may lower for any one kernel.
#pragma OPENCL FP_CONTRACT OFF

#define KERNEL kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
#if RACE_CHECK
// Oclgrind's compiler crashes on forced inlining, and cannot run what inlining makes of `restrict`.
#define INLINE static inline
#define restrict
#else
#define INLINE __attribute__((always_inline)) static inline
#endif
// For the body of a large kernel. PoCL compiles three copies of whatever is inlined. It inlines all that asks for a
// work-item's place or has a barrier, so such a function does neither in the CPU shape. If it were static, its
// caller's local arrays could be folded into it, which crashes PoCL.
#if CPU_SHAPE
#define APART __attribute__((noinline))
#else
#define APART INLINE
#endif
#define PASTE(a, b) a##b
#define JOIN(a, b) PASTE(a, b)

// Every row is padded to whole words of 32 voxels, so voxel i of a number image is bit i of a mask.
// A mask's padding is always 0. A number image's padding may hold anything.
typedef struct {
  uint width, height, depth;
  uint rowWords, words;
  uint rowMagic, rowShift, sliceMagic, sliceShift;  // to divide by rowWords and by height
} Grid;

typedef struct {
  uint column;  // in words
  uint y, z;
} Place;

INLINE uint row_of(const Grid grid, const uint word) { return (uint)((ulong)word * grid.rowMagic >> grid.rowShift); }

INLINE Place place_of(const Grid grid, const uint word) {
  const uint row = row_of(grid, word);
  const uint z = (uint)((ulong)row * grid.sliceMagic >> grid.sliceShift);
  const Place place = {word - row * grid.rowWords, row - z * grid.height, z};
  return place;
}

// The bits of a row's word that are voxels, not padding.
INLINE uint real_bits(const Grid grid, const uint column) {
  return column + 1 < grid.rowWords ? ~0u : ~0u >> (32 * grid.rowWords - grid.width);
}

INLINE uint lowest_bit(const uint bits) { return 31 - clz(bits & (0 - bits)); }

// For a loop that seldom has many turns, where unrolling only costs time to compile.
#if CPU_SHAPE
#define ROLLED
#else
#define ROLLED _Pragma("unroll 1")
#endif

// Shares [first, end) out among all work-items, however many there are: in stretches on a CPU, interleaved on a GPU.
#if CPU_SHAPE
#define FOR_EACH_FROM(i, first, end)                                                                   \
  for (uint i = (first) + (uint)((ulong)((end) - (first)) * get_global_id(0) / get_global_size(0)),    \
            i##End = (first) + (uint)((ulong)((end) - (first)) * (get_global_id(0) + 1) / get_global_size(0)); \
       i < i##End; ++i)
#else
#define FOR_EACH_FROM(i, first, end) ROLLED for (uint i = (first) + get_global_id(0); i < (end); i += get_global_size(0))
#endif
#define FOR_EACH(i, count) FOR_EACH_FROM(i, 0, count)

// The share of its work that one launch of a slow kernel does, in units of 2^-31; see engine/device/parts.hpp.
typedef struct {
  uint from, to;
} Part;

INLINE uint share_of(const uint count, const uint share) { return (uint)((ulong)count * share >> 31); }
#define FOR_EACH_IN_PART(i, count, part) FOR_EACH_FROM(i, share_of(count, part.from), share_of(count, part.to))

// Shares [0, count) out among the work-items of one group.
#define FOR_EACH_IN_GROUP(i, count) ROLLED for (uint i = get_local_id(0); i < (count); i += GROUP)

// Leaves in `value` the combination of the whole group's values, in a fixed order. `shared` has GROUP elements.
#define REDUCE_GROUP(value, shared, combine)                                  \
  do {                                                                        \
    const uint self = get_local_id(0);                                        \
    shared[self] = value;                                                     \
    barrier(CLK_LOCAL_MEM_FENCE);                                             \
    ROLLED for (uint span = GROUP / 2; span > 0; span /= 2) {                 \
      if (self < span) shared[self] = combine(shared[self], shared[self + span]); \
      barrier(CLK_LOCAL_MEM_FENCE);                                           \
    }                                                                         \
    value = shared[0];                                                        \
    barrier(CLK_LOCAL_MEM_FENCE);                                             \
  } while (0)
#define PLUS(a, b) ((a) + (b))

// A hint for a CPU that reads more streams than it can foresee. PoCL ignores OpenCL's own `prefetch`.
#if defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))
#define fetch_early(address) __builtin_prefetch(address, 0, 2)
#else
#define fetch_early(address) (void)0
#endif

// Adds to local memory. A group of one has nobody to race with.
#if GROUP == 1
#define local_add(address, amount) (*(address) += (amount))
#else
#define local_add(address, amount) atomic_add(address, amount)
#endif

// The sum of `value` over the group. `total` serves one call.
INLINE uint sum_group(const uint value, local uint* total) {
#if GROUP == 1
  return value;
#else
  if (get_local_id(0) == 0) *total = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (value != 0) atomic_add(total, value);
  barrier(CLK_LOCAL_MEM_FENCE);
  return *total;
#endif
}

// Aligned 32-bit accesses that race on purpose; each use says why that is harmless. Under the race checker they are
// atomic, so that it reports every other race.
#if RACE_CHECK
#define racy_load(address) atomic_or(address, 0)
#define racy_store(address, value) atomic_xchg(address, value)
#else
#define racy_load(address) (*(address))
#define racy_store(address, value) (*(address) = (value))
#endif
