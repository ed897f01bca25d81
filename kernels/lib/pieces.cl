// Mask kernels work on pieces of a row: one word on a GPU, and a vector of eight on a CPU.
typedef struct {
  long word;  // wide, so that the words beside it are at a constant offset from its address
  Place place;
} Piece;

#if CPU_SHAPE
#define LANES 8
typedef uint8 Words;
#define first_word(words) (words).s0
#define last_word(words) (words).s7
// Each lane's neighbour on the left or right, given the word beyond the piece.
#define left_words(words, beyond) (uint8)((beyond), (words).s012, (words).s3456)
#define right_words(words, beyond) (uint8)((words).s1234, (words).s567, (beyond))
#define load_words(mask, word) vload8(0, (mask) + (word))
#define any_word(words) any((words) != 0)

INLINE uint piece_count(const Grid grid) { return (grid.rowWords + 7) / 8 * grid.height * grid.depth; }

INLINE Piece piece_of(const Grid grid, const uint index) {
  const uint perRow = (grid.rowWords + 7) / 8;
  const uint word = perRow == 1 ? index * grid.rowWords : index / perRow * grid.rowWords + index % perRow * 8;
  const Piece piece = {word, place_of(grid, word)};
  return piece;
}

INLINE Words real_words(const Grid grid, const Piece at) {
  const uint8 column = at.place.column + (uint8)(0, 1, 2, 3, 4, 5, 6, 7);
  const uint last = grid.rowWords - 1;
  return as_uint8(column < last) | (as_uint8(column == last) & real_bits(grid, last));
}

INLINE void store_words(const Grid grid, global uint* mask, const Piece at, const Words words) {
  if (at.place.column + 8 <= grid.rowWords) {
    vstore8(words, 0, mask + at.word);
    return;
  }
  uint lanes[8];
  vstore8(words, 0, lanes);
  for (uint lane = 0; at.place.column + lane < grid.rowWords; ++lane) mask[at.word + lane] = lanes[lane];
}
#else
#define LANES 1
typedef uint Words;
#define first_word(words) (words)
#define last_word(words) (words)
#define left_words(words, beyond) (beyond)
#define right_words(words, beyond) (beyond)
#define load_words(mask, word) (mask)[word]
#define any_word(words) ((words) != 0)
#define piece_count(grid) (grid).words
#define real_words(grid, at) real_bits(grid, (at).place.column)
#define store_words(grid, mask, at, words) ((mask)[(at).word] = (words))

INLINE Piece piece_of(const Grid grid, const uint index) {
  const Piece piece = {index, place_of(grid, index)};
  return piece;
}
#endif

// The piece some columns, rows and slices away. Rows and slices stop at the edge, which a dilation cannot tell from
// leaving them out. The column must exist.
INLINE Piece moved(const Grid grid, const Piece from, const int columns, const int rows, const int slices) {
  const uint y = clamp((int)from.place.y + rows, 0, (int)grid.height - 1);
  const uint z = clamp((int)from.place.z + slices, 0, (int)grid.depth - 1);
  const long word = (z * grid.height + y) * grid.rowWords + from.place.column;
  const Piece piece = {word + columns, {from.place.column + columns, y, z}};
  return piece;
}
