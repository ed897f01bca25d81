// Dilation of bits by a ball that reaches at most 32 voxels along x.
//
// The ball is a list of row offsets, longest chord first. Each stands for its four mirror images, and says by how much
// to widen all rows so far before the next, so a row costs one load however long its chord is.
#include "lib/pieces.cl"

// Pieces for a group. The first and last only hand what they spill to their neighbours.
#define SPAN (CPU_SHAPE ? 64 : GROUP)
// Chords whose loads a GPU waits for at once. The list is padded to a multiple of it.
#define BATCH (CPU_SHAPE ? 1 : 2)

// A slice's rows are cut into at most 64 bands.
INLINE uint band_of(const Grid grid, const uint y) { return y >> (32 - clz((grid.height - 1) / 64)); }

#define EITHER(a, b) ((a) | (b))

// A group for each slice gives a bit for each band that is not empty.
KERNEL find_bands(const Grid grid, global const uint* restrict mask, const uint flip, global ulong* restrict bands) {
  const uint slice = grid.rowWords * grid.height;
  ulong found = 0;
  FOR_EACH_IN_GROUP(i, slice) {
    const Place at = place_of(grid, i);
    if ((mask[get_group_id(0) * slice + i] ^ flip) & real_bits(grid, at.column)) found |= 1ul << band_of(grid, at.y);
  }
  local ulong shared[GROUP];
  REDUCE_GROUP(found, shared, EITHER);
  if (get_local_id(0) == 0) bands[get_group_id(0)] = found;
}

// What spares a large ball most of its rows.
typedef struct {
  uint isKnown;  // whether `bands` and `covered` are there
  int reachY, reachZ;
} Shortcuts;

// Whether a piece's chords can add nothing: no row within reach has a set bit, or `covered`, which is part of the
// result, is full at the piece and at the words beside it.
INLINE bool is_settled(const Grid grid, const Piece at, const Shortcuts shortcuts, global const ulong* bands,
                       global const uint* covered) {
  uint gaps = 0;
  const int column = at.place.column, y = at.place.y, z = at.place.z;
  for (int other = max(column - 1, 0); other < min(column + LANES + 1, (int)grid.rowWords); ++other) {
    gaps |= ~covered[at.word - column + other] & real_bits(grid, other);
  }
  if (gaps == 0) return true;
  const ulong inReach = ~0ul << band_of(grid, max(y - shortcuts.reachY, 0)) &
                        ~0ul >> (63 - band_of(grid, min(y + shortcuts.reachY, (int)grid.height - 1)));
  for (int slice = max(z - shortcuts.reachZ, 0); slice < min(z + shortcuts.reachZ + 1, (int)grid.depth); ++slice) {
    if (bands[slice] & inReach) return false;
  }
  return true;
}

KERNEL dilate_by_ball(const Grid grid, global const uint* restrict mask, const uint flip,
                      global const int4* restrict chords, const uint chordCount, const Shortcuts shortcuts,
                      global const ulong* restrict bands, global const uint* restrict covered,
                      global uint* restrict out) {
  local Words lefts[SPAN], centres[SPAN], rights[SPAN];
  const uint first = get_group_id(0) * (SPAN - 2) - 1;
  const int slice = grid.rowWords * grid.height;

  FOR_EACH_IN_GROUP(i, SPAN) {
    Words left = 0, centre = 0, right = 0;
    if (first + i < piece_count(grid)) {
      const Piece at = piece_of(grid, first + i);
      const Words real = real_words(grid, at);
      // A row past the edge is replaced by the edge's, which is nearer and so in the ball too.
      const int rowsUp = at.place.y * grid.rowWords, rowsDown = slice - grid.rowWords - rowsUp;
      const int slicesBack = at.place.z * slice, slicesOn = grid.words - slice - slicesBack;
      const uint needed = shortcuts.isKnown && is_settled(grid, at, shortcuts, bands, covered) ? 0 : chordCount;
      for (uint index = 0; index < needed; index += BATCH) {
        Words rows[BATCH];
        int widenings[BATCH];
#pragma unroll
        for (uint k = 0; k < BATCH; ++k) {
          const int4 chord = chords[index + k];  // words to the row, words to the slice, widening
          const uint up = (uint)at.word - min(chord.x, rowsUp), down = (uint)at.word + min(chord.x, rowsDown);
          const uint back = min(chord.y, slicesBack), on = min(chord.y, slicesOn);
          rows[k] = (load_words(mask, up - back) ^ flip) | (load_words(mask, down - back) ^ flip) |
                    (load_words(mask, up + on) ^ flip) | (load_words(mask, down + on) ^ flip);
          widenings[k] = chord.z;
        }
#pragma unroll
        for (uint k = 0; k < BATCH; ++k) {
          centre |= real & rows[k];
#pragma unroll 1
          for (int step = 0; step < widenings[k]; ++step) {
            left |= left >> 1 | centre << 31;
            right |= right << 1 | centre >> 31;
            centre |= centre << 1 | centre >> 1;
          }
        }
      }
    }
    lefts[i] = left, centres[i] = centre, rights[i] = right;
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  FOR_EACH_IN_GROUP(i, SPAN) {
    if (i == 0 || i == SPAN - 1 || first + i >= piece_count(grid)) continue;
    const Piece at = piece_of(grid, first + i);
    const uint fromLeft = at.place.column > 0 ? last_word(rights[i - 1]) : 0;
    const uint fromRight = at.place.column + LANES < grid.rowWords ? first_word(lefts[i + 1]) : 0;
    Words dilated = centres[i] | left_words(rights[i], fromLeft) | right_words(lefts[i], fromRight);
    if (shortcuts.isKnown) dilated |= load_words(covered, at.word);
    store_words(grid, out, at, dilated & real_words(grid, at));
  }
}
