// Shortest paths through a mask, and with LABELLED the least label among the nearest seeds.
//
// Lengths are whole numbers, and a voxel only ever takes a better offer from a neighbour. That has one fixed point, so
// the order of the work cannot change the result. A group settles a tile of SIDE voxels each way in local memory, and
// wakes the tiles that touch what changed. A launch takes the tiles of one colour, which is the parity of their places:
// no two of those touch, so none reads what another writes.
#include "lib/exact.cl"
#include "lib/octets.cl"

// A path has fewer than 2^31 steps, each shorter than 2^31.
#define UNREACHED (1L << 62)
#define WALL (UNREACHED + 1)

#define HALO_Z (DIMENSION - 2)
#define TILE_DEPTH (HALO_Z ? SIDE : 1)
#define TILE_VOXELS (SIDE * SIDE * TILE_DEPTH)
// In local memory a tile has a halo of one voxel.
#define PITCH (SIDE + 2)
#define CELLS (PITCH * PITCH * (TILE_DEPTH + 2 * HALO_Z))

// Bits 0, 1 and 2 of the index say whether a step moves along x, y and z.
typedef struct {
  uint length[8];
} Steps;

// These two counts are for the host. After them comes a flag for each tile that is awake, colour by colour.
#define TILES_CHANGED 0
#define VOXELS_REACHED 1
#define FLAGS 2

#if LABELLED
typedef long2 Reach;
#define reach_of(length, label) (long2)((length), (label))
#define length_of(reach) (reach).x
INLINE bool is_better(const Reach a, const Reach b) { return (a.x < b.x) | ((a.x == b.x) & (a.y < b.y)); }
#else
typedef long Reach;
#define reach_of(length, label) (long)(length)
#define length_of(reach) (reach)
INLINE bool is_better(const Reach a, const Reach b) { return a < b; }
#endif

INLINE int3 size_of(const Grid grid) { return (int3)(grid.width, grid.height, grid.depth); }
INLINE uint voxel_at(const Grid grid, const int3 at) { return (at.z * grid.height + at.y) * 32 * grid.rowWords + at.x; }
INLINE int3 tiles_of_a_colour(const Grid grid) { return (size_of(grid) + 2 * SIDE - 1) / (2 * SIDE); }

// Wakes the tiles that touch the voxels from `first` to `last`, but for the one with flag `own`. Racing writers all
// store 1.
INLINE void wake_around(const Grid grid, global uint* state, const int3 first, const int3 last, const uint own) {
  const int3 low = max(first - 1, (int3)0) / SIDE, high = min(last + 1, size_of(grid) - 1) / SIDE;
  const int3 tiles = tiles_of_a_colour(grid);
  for (int z = low.z; z <= high.z; ++z) {
    for (int y = low.y; y <= high.y; ++y) {
      for (int x = low.x; x <= high.x; ++x) {
        const uint colour = (x & 1) | (y & 1) << 1 | (z & 1) << 2;
        const uint flag = FLAGS + ((colour * tiles.z + (z >> 1)) * tiles.y + (y >> 1)) * tiles.x + (x >> 1);
        if (flag != own) racy_store(state + flag, 1);
      }
    }
  }
}

// `seeds` is a mask, or with LABELLED a label map.
KERNEL start_paths(const Grid grid, global const uchar* restrict seeds, global const uchar* restrict via,
                   global long8* restrict lengths, global uint8* restrict labels, global uint* state) {
  FOR_EACH(octet, 4 * grid.words) {
#if LABELLED
    const uint8 given = ((global const uint8*)seeds)[octet];
    const uint bits = pack_bits(given != 0) & real_octet_bits(grid, octet);
    labels[octet] = given;
#else
    const uint bits = seeds[octet];
#endif
    // A true comparison is -1, and a wall is one past UNREACHED.
    lengths[octet] = (WALL + convert_long8(unpack_bits(via[octet]))) & ~convert_long8(unpack_bits(bits));
    if (bits == 0) continue;
    const Place place = place_of(grid, octet / 4);
    const int x = octet_x(grid, octet);
    wake_around(grid, state, (int3)(x + lowest_bit(bits), place.y, place.z),
                (int3)(x + 31 - clz(bits), place.y, place.z), 0);
  }
}

INLINE int3 place_in_tile(const uint i) { return (int3)(i % SIDE, i / SIDE % SIDE, i / (SIDE * SIDE)); }

INLINE int cell_of(const uint i) {
  const int3 at = place_in_tile(i);
  return ((at.z + HALO_Z) * PITCH + at.y + 1) * PITCH + at.x + 1;
}

// The best of `best` and of the offers from the neighbours that come before the cell, or with a `way` of -1 after it.
INLINE Reach best_offer(local const Reach* cell, const Steps steps, const int way, Reach best) {
#pragma unroll
  for (int neighbour = HALO_Z ? 0 : 9; neighbour < 13; ++neighbour) {
    const int x = neighbour % 3 - 1, y = neighbour / 3 % 3 - 1, z = neighbour / 9 - 1;
    const uint step = steps.length[(x & 1) | (y & 1) << 1 | (z & 1) << 2];
    const Reach offer = cell[way * ((z * PITCH + y) * PITCH + x)] + reach_of(step, 0);
    best = is_better(offer, best) ? offer : best;
  }
  return best;
}

INLINE bool takes_offers(const Reach own) { return length_of(own) != WALL && length_of(own) != 0; }

#if CPU_SHAPE
// Leaves no offer from that side untaken. Says whether it took any.
INLINE bool sweep(local Reach* tile, const Steps steps, const int way) {
  bool changed = false;
  for (uint row = 0; row < TILE_VOXELS; row += SIDE) {
    local Reach* cell = tile + cell_of(way > 0 ? row : TILE_VOXELS - 1 - row);
    for (uint x = 0; x < SIDE; ++x, cell += way) {
      if (!takes_offers(*cell)) continue;
      const Reach best = best_offer(cell, steps, way, *cell);
      changed |= is_better(best, *cell);
      *cell = best;
    }
  }
  return changed;
}

INLINE bool settle(local Reach* tile, const Steps steps, local uint* lastChange) {
  bool changed = sweep(tile, steps, 1);
  while (sweep(tile, steps, -1)) {
    changed = true;
    if (!sweep(tile, steps, 1)) break;
  }
  return changed;
}
#else
// All cells take offers at once, until a turn changes none. Racing writers of `lastChange` all store that turn.
INLINE bool settle(local Reach* tile, const Steps steps, local uint* lastChange) {
  uint turn = 0;
  do {
    ++turn;
    Reach best[TILE_VOXELS / GROUP];
    for (uint k = 0; k < TILE_VOXELS / GROUP; ++k) {
      local const Reach* cell = tile + cell_of(k * GROUP + get_local_id(0));
      best[k] = takes_offers(*cell) ? best_offer(cell, steps, -1, best_offer(cell, steps, 1, *cell)) : *cell;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint k = 0; k < TILE_VOXELS / GROUP; ++k) {
      local Reach* cell = tile + cell_of(k * GROUP + get_local_id(0));
      if (!is_better(best[k], *cell)) continue;
      *cell = best[k];
      racy_store(lastChange, turn);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  } while (*lastChange == turn);
  return turn > 1;
}
#endif

KERNEL settle_tiles(const Grid grid, const Steps steps, const uint colour, global long* lengths, global uint* labels,
                    global uint* state) {
  local Reach tile[CELLS];
  local uint lastChange, reached;
  const int3 tiles = tiles_of_a_colour(grid);
  const uint count = tiles.x * tiles.y * tiles.z;
  for (uint index = get_group_id(0); index < count; index += get_num_groups(0)) {
    const uint own = FLAGS + colour * count + index;
    if (state[own] == 0) continue;
    const int3 pair = (int3)(index % tiles.x, index / tiles.x % tiles.y, index / tiles.x / tiles.y);
    const int3 origin = SIDE * (2 * pair + (int3)(colour & 1, colour >> 1 & 1, colour >> 2));
    if (get_local_id(0) == 0) lastChange = reached = 0;
    FOR_EACH_IN_GROUP(cell, CELLS) {
      const int x = origin.x + cell % PITCH - 1, y = origin.y + cell / PITCH % PITCH - 1;
      const int z = origin.z + cell / (PITCH * PITCH) - HALO_Z;
      const uint voxel = voxel_at(grid, (int3)(x, y, z));
      const bool exists = (uint)x < grid.width && (uint)y < grid.height && (uint)z < grid.depth;
      tile[cell] = exists ? reach_of(lengths[voxel], labels[voxel]) : reach_of(WALL, 0);
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    const bool changed = settle(tile, steps, &lastChange);

    uint newlyReached = 0;
    FOR_EACH_IN_GROUP(i, changed ? TILE_VOXELS : 0) {
      const Reach reach = tile[cell_of(i)];
      if (length_of(reach) >= UNREACHED) continue;
      const int3 at = origin + place_in_tile(i);
      const uint voxel = voxel_at(grid, at);
      if (!is_better(reach, reach_of(lengths[voxel], labels[voxel]))) continue;
      newlyReached += lengths[voxel] == UNREACHED;
      lengths[voxel] = length_of(reach);
#if LABELLED
      labels[voxel] = reach.y;
#endif
      wake_around(grid, state, at, at, own);
    }
    if (newlyReached > 0) local_add(&reached, newlyReached);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0) {
      state[own] = 0;
      if (changed) atomic_inc(state + TILES_CHANGED);
      if (reached > 0) atomic_add(state + VOXELS_REACHED, reached);
    }
  }
}

KERNEL lengths_in_mm(const Grid grid, global const long8* restrict lengths, const Real unit, const float far,
                     global float8* restrict out) {
  FOR_EACH(octet, 4 * grid.words) {
    const long8 length = lengths[octet];
    out[octet] = select(float_of_each(8, times_each(real_of_whole_each(length), repeated(unit))), (float8)far, convert_int8(length >= UNREACHED));
  }
}
