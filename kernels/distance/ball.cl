// Dilation of bits by a ball that reaches at most 32 voxels along x.
//
// The ball is a list of row offsets, longest chord first. Each stands for its four mirror images, and says by how much
// to widen all rows so far before the next, so a row costs one load however long its chord is.
//
// A large ball reads a stack of masks, in which level k is the union of the slices up to k away. One load there stands
// for all the rows along z whose chords are at least as long.
#include "lib/pieces.cl"

// Pieces for a group. The first and last only hand what they spill to their neighbours.
#define SPAN (CPU_SHAPE ? 64 : 256)
// Chords whose loads a GPU waits for at once. The list is padded to a multiple of it.
#define BATCH (CPU_SHAPE ? 1 : 4)

KERNEL stack_slices(const Grid grid, global const uint* restrict mask, const uint flip, const uint levels,
                    global uint* restrict stack) {
  FOR_EACH(index, piece_count(grid)) {
    const Piece at = piece_of(grid, index);
    const uint slice = grid.rowWords * grid.height, back = at.place.z, on = grid.depth - 1 - back;
    Words both = 0;
#pragma unroll 4
    for (uint level = 0; level < levels; ++level) {
      both |= (load_words(mask, at.word - min(level, back) * slice) ^ flip) | (load_words(mask, at.word + min(level, on) * slice) ^ flip);
      store_words(grid, stack + level * grid.words, at, both & real_words(grid, at));
    }
  }
}

// What spares a large ball most of its rows.
typedef struct {
  uint levels;  // of the stack; 0 where the mask is read itself
  uint hasCovered;
  int reachY;
} Shortcuts;

// Whether a piece's chords can add nothing: no row within reach has a set bit, or `covered`, which is part of the
// result, is full at the piece and at the words beside it.
INLINE bool is_settled(const Grid grid, const Piece at, const Shortcuts shortcuts, global const uint* stack,
                       global const uint* covered) {
  uint gaps = 0;
  const int column = at.place.column, y = at.place.y;
#pragma unroll 1
  for (int other = max(column - 1, 0); other < min(column + LANES + 1, (int)grid.rowWords); ++other) {
    gaps |= ~covered[at.word - column + other] & real_bits(grid, other);
  }
  if (gaps == 0) return true;
  global const uint* const top = stack + (shortcuts.levels - 1) * grid.words + at.word;
  Words inReach = 0;
#pragma unroll 8
  for (int away = max(-shortcuts.reachY, -y); away <= min(shortcuts.reachY, (int)grid.height - 1 - y); ++away) {
    inReach |= load_words(top, away * (int)grid.rowWords);
  }
  return !any_word(inReach & real_words(grid, at));
}

KERNEL dilate_by_ball(const Grid grid, global const uint* restrict mask, const uint flip,
                      global const int4* restrict chords, const uint chordCount, const Shortcuts shortcuts,
                      global const uint* restrict covered, global uint* restrict out) {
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
      const uint needed = shortcuts.hasCovered && is_settled(grid, at, shortcuts, mask, covered) ? 0 : chordCount;
#pragma unroll 1
      for (uint index = 0; index < needed; index += BATCH) {
        Words rows[BATCH];
        int widenings[BATCH];
#define FOR_EACH_CHORD(words)                                                                                  \
  _Pragma("unroll") for (uint k = 0; k < BATCH; ++k) {                                                         \
    const int4 chord = chords[index + k]; /* words to the row, words to the slice or level, widening */        \
    const uint up = (uint)at.word - min(chord.x, rowsUp), down = (uint)at.word + min(chord.x, rowsDown);       \
    const uint back = min(chord.y, slicesBack), on = min(chord.y, slicesOn);                                   \
    rows[k] = (words), widenings[k] = chord.z;                                                                 \
  }
        if (shortcuts.levels > 0) {
          FOR_EACH_CHORD(load_words(mask, up + chord.y) | load_words(mask, down + chord.y));
        } else {
          FOR_EACH_CHORD((load_words(mask, up - back) ^ flip) | (load_words(mask, down - back) ^ flip) |
                         (load_words(mask, up + on) ^ flip) | (load_words(mask, down + on) ^ flip));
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
    if (shortcuts.hasCovered) dilated |= load_words(covered, at.word);
    store_words(grid, out, at, dilated & real_words(grid, at));
  }
}
