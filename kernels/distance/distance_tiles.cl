// A pass of the distance transform in which a group shares a tile of neighbouring lines in local memory.
//
// Along a line, the nearest site never moves back. So every 32nd voxel searches freely, every fourth only between the
// sites of those, and the rest between the sites of these.
#include "distance/distance_pass.cl"

// EMPTY stands for no site: it is above any square, and adding a square to it keeps the sign.
#ifdef WIDE
typedef long Cost;
#define EMPTY (1ul << 62)
#define NO_COST LONG_MAX
#else
typedef int Cost;
#define EMPTY (1u << 30)
#define NO_COST INT_MAX
#endif

// `heights` holds square + weight * site^2 for each site.
typedef struct {
  local const Square* heights;
  uint lines, last;
  Square weight;
} Line;

// For `count` positions, `spacing` apart: the nearest site from `low` to `high`, and its square less weight *
// position^2.
INLINE void search(const Line line, const uint count, const uint first, const uint spacing, const uint low,
                   const uint high, Cost* least, uint* nearest) {
  Square slopes[7];
#pragma unroll
  for (uint k = 0; k < count; ++k) {
    slopes[k] = 0 - 2 * line.weight * min(first + k * spacing, line.last);
    least[k] = NO_COST, nearest[k] = low;
  }
  for (uint site = low; site <= high; ++site) {
    const Square height = line.heights[site * line.lines];
#pragma unroll
    for (uint k = 0; k < count; ++k) {
      const Cost cost = height + slopes[k] * site;
      if (cost < least[k]) least[k] = cost, nearest[k] = site;
    }
  }
}

// Looks in blocks ever further from `position`, until no site there could be nearer.
INLINE uint search_outwards(const Line line, const uint position) {
  const Square own = line.weight * position * position;
  Square square = NO_COST;
  uint found = position;
  for (uint gap = 0; gap <= max(position, line.last - position) && line.weight * gap * gap < square; gap += 32) {
    Cost least;
    uint nearest;
    if (gap <= position) {
      search(line, 1, position, 0, sub_sat(position - gap, 31u), position - gap, &least, &nearest);
      if (least + own < square) square = least + own, found = nearest;
    }
    if (position + gap <= line.last) {
      search(line, 1, position, 0, position + gap, min(position + gap + 31, line.last), &least, &nearest);
      if (least + own < square) square = least + own, found = nearest;
    }
  }
  return found;
}

// The tile's lines go in steps of `step` voxels, and one row of tiles starts `across` voxels after the one before.
INLINE void search_tile(const bool fromFlanks, const Grid grid, const Pass pass, const uint across, const uint step,
                        const uint length, global const int4* flanks, global Square* squares, global const uint* inside,
                        global float* distances, local Square* tile, local uint* linesWithSites) {
  const uint shift = 31 - clz(pass.lines), tiles = 32 * grid.rowWords >> shift;
  const uint own = get_local_id(0) & (pass.lines - 1), firstTask = get_local_id(0) >> shift, tasks = GROUP >> shift;
  const uint x = (get_group_id(0) % tiles << shift) + own, first = get_group_id(0) / tiles * across + x;
  const uint realLength = x < grid.width ? length : 0;
  const Line line = {tile + own, pass.lines, length - 1, pass.weight};
  // Entry q has the nearest site of position 4 q - 1.
  local ushort* const sites = (local ushort*)(tile + (length << shift)) + own;
  Cost least[7];
  uint nearest[7];

  if (get_local_id(0) == 0) *linesWithSites = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  bool sawSite = false;
#pragma unroll 4
  for (uint site = firstTask; site < realLength; site += tasks) {
    const uint voxel = first + site * step;
    const Square square = fromFlanks ? square_along_x(flanks[voxel / 32], x, pass) : squares[voxel];
    sawSite |= square <= (Square)pass.cutoff;
    tile[(site << shift) + own] = (square > (Square)pass.cutoff ? EMPTY : square) + line.weight * site * site;
  }
  if (sawSite) atomic_or(linesWithSites, 1u << own);
  if (firstTask == 0) sites[0] = 0;
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

  for (uint part = firstTask; 32 * part < realLength; part += tasks) {
    const uint position = min(32 * part + 31, line.last);
    sites[8 * (part + 1) << shift] = *linesWithSites >> own & 1 ? search_outwards(line, position) : position;
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  for (uint part = firstTask; 32 * part < realLength; part += tasks) {
    search(line, 7, 32 * part + 3, 4, sites[8 * part << shift], sites[8 * (part + 1) << shift], least, nearest);
#pragma unroll
    for (uint k = 0; k < 7; ++k) sites[(8 * part + k + 1) << shift] = nearest[k];
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  for (uint quad = firstTask; 4 * quad < realLength; quad += tasks) {
    search(line, 4, 4 * quad, 1, sites[quad << shift], sites[(quad + 1) << shift], least, nearest);
#pragma unroll
    for (uint k = 0; k < 4; ++k) {
      const uint position = 4 * quad + k, voxel = first + position * step;
      if (position >= length) break;
      const Square found = least[k] + line.weight * position * position, square = found < EMPTY ? found : NO_SQUARE;
      if (pass.isLast) {
        distances[voxel] = distance_of(square, pass, pass.insideUse != IGNORED ? inside[voxel / 32] >> x % 32 : 0);
      } else {
        squares[voxel] = square;
      }
    }
  }
}

KERNEL search_y(const Grid grid, const Pass pass, global const int4* restrict flanks, global Square* squares,
                global const uint* restrict inside, global float* distances, local Square* tile) {
  local uint linesWithSites;
  const uint pitch = 32 * grid.rowWords;
  search_tile(true, grid, pass, pitch * grid.height, pitch, grid.height, flanks, squares, inside, distances, tile,
              &linesWithSites);
}

// `distances` may be `squares`: a line is read whole before any of it is written.
KERNEL search_z(const Grid grid, const Pass pass, global const int4* restrict flanks, global Square* squares,
                global const uint* restrict inside, global float* distances, local Square* tile) {
  local uint linesWithSites;
  const uint pitch = 32 * grid.rowWords;
  search_tile(false, grid, pass, pitch, pitch * grid.height, grid.depth, flanks, squares, inside, distances, tile,
              &linesWithSites);
}
