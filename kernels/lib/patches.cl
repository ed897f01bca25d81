// A group takes a patch of masks: 256 cells along y and z, each eight words of a row. Patches overlap by a rim as wide
// as the chain's `near`s reach, and keep only what lies inside it. A GPU has a work-item for each cell, if
// its groups can be that large.
#define CELLS 256
#define OWN (CELLS / GROUP)

#if CPU_SHAPE
#define FOR_OWN(i) _Pragma("unroll 1") for (uint i = 0; i < OWN; ++i)
#define CELL(i) (i)
#define share(shared, cell, words) ((shared)[cell] = (words))
#define shared_at(shared, cell) (shared)[cell]
#define await_cells()
#else
// Unrolled, its arrays can live in registers.
#define FOR_OWN(i) _Pragma("unroll") for (uint i = 0; i < OWN; ++i)
#define CELL(i) ((i) * GROUP + (uint)get_local_id(0))
// In two halves, so that work-items keep to their own banks.
#define share(shared, cell, words) (((local uint4*)(shared))[cell] = (words).lo, ((local uint4*)(shared))[CELLS + (cell)] = (words).hi)
#define shared_at(shared, cell) (uint8)(((local uint4*)(shared))[cell], ((local uint4*)(shared))[CELLS + (cell)])
#define await_cells() barrier(CLK_LOCAL_MEM_FENCE)
#endif

typedef struct {
  uint reach;
  uint rowShift;  // a patch has 2^rowShift rows
  uint columns, rows, slices;  // of patches
} Patching;

typedef struct {
  uint8 real, kept;  // the bits of each cell that are voxels, and the words that are inside the rim
  Place corner;
  uint rowShift;
  bool isAligned, keepsAllWords;
  uint word[OWN], onGrid[OWN];
  bool isKept[OWN];
} Patch;

INLINE Place place_in(const Patch* patch, const uint i) {
  const uint z = CELL(i) >> patch->rowShift, y = CELL(i) - (z << patch->rowShift);
  const Place place = {patch->corner.column, patch->corner.y + y, patch->corner.z + z};
  return place;
}

// Along an axis: where a patch starts, and the range that it keeps.
INLINE uint3 stretch_of(const uint index, const uint count, const uint size, const uint rim, const uint length) {
  const uint start = index * (size - 2 * rim);
  return (uint3)(start, index == 0 ? 0 : start + rim, index + 1 == count ? length : start + size - rim);
}

APART void find_patch(const Grid grid, const Patching patching, const uint index, Patch* patch) {
  const uint line = index / patching.columns, slice = line / patching.rows;
  const uint3 x = stretch_of(index - line * patching.columns, patching.columns, 8, min(patching.reach, 1u), grid.rowWords);
  const uint3 y = stretch_of(line - slice * patching.rows, patching.rows, 1 << patching.rowShift, patching.reach, grid.height);
  const uint3 z = stretch_of(slice, patching.slices, CELLS >> patching.rowShift, patching.reach, grid.depth);
  const uint8 column = x.s0 + (uint8)(0, 1, 2, 3, 4, 5, 6, 7);
  const uint last = grid.rowWords - 1;
  patch->real = as_uint8(column < last) | (as_uint8(column == last) & real_bits(grid, last));
  patch->kept = as_uint8(column >= x.s1 & column < x.s2);
  patch->keepsAllWords = x.s2 - x.s1 == 8;
  patch->isAligned = !CPU_SHAPE && (grid.rowWords | x.s0) % 4 == 0;
  patch->corner.column = x.s0, patch->corner.y = y.s0, patch->corner.z = z.s0;
  patch->rowShift = patching.rowShift;
  FOR_OWN(i) {
    const Place at = place_in(patch, i);
    const bool onGrid = at.y < grid.height & at.z < grid.depth;
    patch->onGrid[i] = onGrid ? ~0u : 0;
    patch->word[i] = onGrid ? (at.z * grid.height + at.y) * grid.rowWords + at.column : 0;
    patch->isKept[i] = at.y >= y.s1 & at.y < y.s2 & at.z >= z.s1 & at.z < z.s2;
  }
}

INLINE uint8 load_cell(const Patch* patch, const uint i, global const uchar* mask) {
  global const uint* words = (global const uint*)mask + patch->word[i];
  if (!CPU_SHAPE && patch->isAligned) return (uint8)(((global const uint4*)words)[0], ((global const uint4*)words)[1]);
  return vload8(0, words);
}

INLINE void store_cell(const Patch* patch, const uint i, global uint* mask, const uint8 cell) {
  global uint* words = mask + patch->word[i];
  if (patch->keepsAllWords && CPU_SHAPE) {
    vstore8(cell, 0, words);
  } else if (patch->keepsAllWords && patch->isAligned) {
    ((global uint4*)words)[0] = cell.lo, ((global uint4*)words)[1] = cell.hi;
  } else {
#define STORE_WORD(lane) if (patch->kept.s##lane) words[lane] = cell.s##lane
    STORE_WORD(0); STORE_WORD(1); STORE_WORD(2); STORE_WORD(3);
    STORE_WORD(4); STORE_WORD(5); STORE_WORD(6); STORE_WORD(7);
  }
}

// The cells `step` before and after one, in a line of `length`. A dilation cannot tell the cell itself from none.
INLINE uint8 beside(local uint8* shared, const uint cell, const uint step, const uint length) {
  const uint along = cell & (length - 1);
  return shared_at(shared, along >= step ? cell - step : cell) | shared_at(shared, along + step < length ? cell + step : cell);
}

// near() with n neighbours. `to` may be `from`.
INLINE void near_cells(const Patch* patch, local uint8* shared, const uint n, const uint8* from, uint8* to) {
  const uint rows = 1 << patch->rowShift;
  local uint8* const alongY = shared + CELLS;
  FOR_OWN(i) {
    const uint8 own = from[i] & patch->real & patch->onGrid[i];
    share(shared, CELL(i), own);
  }
  await_cells();
  FOR_OWN(i) {
    to[i] = (CPU_SHAPE ? shared[i] : from[i] & patch->real & patch->onGrid[i]) | beside(shared, CELL(i), 1, rows);
    share(alongY, CELL(i), to[i]);
  }
  await_cells();
  FOR_OWN(i) {
    // A voxel has three neighbours in each row of `wide`, and one in each row of `straight`.
    uint8 wide = to[i], straight = to[i];
    if (n == 26) {
      wide |= beside(alongY, CELL(i), rows, CELLS);
    } else if (n == 18) {
      wide |= beside(shared, CELL(i), rows, CELLS), straight |= beside(alongY, CELL(i), rows, CELLS);
    } else if (n <= 6) {
      wide = shared_at(shared, CELL(i));
      if (n == 6) straight |= beside(shared, CELL(i), rows, CELLS);
    }
    to[i] = straight | wide | wide << 1 | wide >> 1 | (uint8)(0, wide.s012, wide.s3456) >> 31 |
            (uint8)(wide.s1234, wide.s567, 0) << 31;
  }
  await_cells();
}
