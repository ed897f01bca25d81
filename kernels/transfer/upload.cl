// One channel of a run of dense rows, of type SOURCE, into padded rows of type VOXEL.
#include "lib/exact.cl"
#include "lib/octets.cl"

#if FLOATING && MAY_ROUND
#define narrowed(value) float_of(value)
#define widened(value) (value)
#else
#define narrowed(value) (VOXEL)(value)
#define widened(value) real_of_float(value)
#endif

#if LABELS
// The label that a value stands for. Sets *refused if it stands for none.
INLINE uint label_of(const SOURCE value, global uint* refused) {
#if FLOATING
  const uint label = truncated(plus(widened(value), real_of_float(0.5f)));
  const bool isLabel = is_at_most(absolute(minus(widened(value), real_of_whole(label))), ratio(1, 20));
#else
  const uint label = convert_uint_sat(value);
  const bool isLabel = value >= 0 && label == value;
#endif
  if (!isLabel) racy_store(refused, 1);
  return label;
}
#endif

#if MAY_ROUND
// Whether it is a whole number with more than 24 significant bits.
INLINE bool is_rounded(const SOURCE value) {
#if FLOATING
  const bool isSmallWhole = is_equal(value, nearest_whole(value)) && is_less(absolute(value), real_of_float(0x1p53f));
  return isSmallWhole && bits_of(value) << 35 != 0;
#else
  const ulong size = abs(value);
  return size >> 24 > (size & (0 - size)) - 1;
#endif
}
#endif

// Sets flags[0] for a value that is not finite or no label, and flags[1] for a whole number that float32 rounds. Every
// writer stores 1.
KERNEL pad_rows(const Grid grid, global const SOURCE* restrict dense, const uint firstRow, const uint rows,
                const uint channel, const uint channels, global JOIN(VOXEL, 8) * restrict out, global uint* flags) {
  const uint rowOctets = 4 * grid.rowWords;
  FOR_EACH(octet, rows * rowOctets) {
    const uint row = row_of(grid, octet / 4), x = 8 * (octet - row * rowOctets);
#if !LABELS && !MAY_ROUND && !FLOATING
    if (channels == 1 && x + 8 <= grid.width) {
      out[firstRow * rowOctets + octet] = JOIN(convert_, JOIN(VOXEL, 8))(vload8(0, dense + (row * grid.width + x)));
      continue;
    }
#endif
    VOXEL lanes[8] = {0};
    for (uint lane = 0; lane < 8; ++lane) {
      if (x + lane >= grid.width) continue;
      const SOURCE value = dense[(row * grid.width + x + lane) * channels + channel];
#if LABELS
      lanes[lane] = label_of(value, flags);
#else
      lanes[lane] = narrowed(value);
#endif
#if MAY_ROUND
      if (is_rounded(value)) racy_store(flags + 1, 1);
#endif
    }
    JOIN(VOXEL, 8) voxels = vload8(0, lanes);
#if FLOATING && !LABELS
    if (!all(isfinite(voxels))) {
      racy_store(flags, 1);
      voxels = select((float8)0, voxels, isfinite(voxels));
    }
#endif
    out[firstRow * rowOctets + octet] = voxels;
  }
}
