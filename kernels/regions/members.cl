// Sorts the voxels of a mask by region. The regions have slots from 0, in the order of their labels.
#include "lib/octets.cl"

// See RegionSlots in engine/ops/regions/members.hpp.
typedef struct {
  uint firstLabel, count;
  uint hasTable;  // else the labels follow one another
  uint hasMap;    // else every voxel has the first label
} Slots;

// `slots.count` for a label that has none.
INLINE uint slot_of(const Slots slots, global const uint* table, const uint label) {
  if (!slots.hasTable) return min(label - slots.firstLabel, slots.count);
  uint low = 0;
  for (uint high = slots.count; low < high;) {
    const uint middle = (low + high) / 2;
    if (table[middle] < label) low = middle + 1;
    else high = middle;
  }
  return low < slots.count && table[low] == label ? low : slots.count;
}

#define REGION_PARAMETERS \
  const Grid grid, const Slots slots, global const uint *restrict table, global const uint *restrict map, global const uchar *restrict mask
#define LABEL_AT(voxel) (slots.hasMap ? map[voxel] : slots.firstLabel)

// Visits the voxels of an octet's mask that share a label, as `same`, and keeps `label` and `slot` up to date.
#define FOR_EACH_LABEL(octet)                                                                                     \
  const uint8 eight = slots.hasMap && mask[octet] != 0 ? ((global const uint8*)map)[octet] : (uint8)slots.firstLabel; \
  for (uint rest = mask[octet] & (slots.firstLabel == 0 ? 255 : pack_bits(eight != 0)), next, same;               \
       rest != 0 && (next = LABEL_AT(8 * octet + lowest_bit(rest)), same = pack_bits(eight == next) & rest,       \
                     slot = next == label ? slot : slot_of(slots, table, next), label = next, true);              \
       rest &= ~same)
#define DECLARE_LAST_LABEL uint label = slots.firstLabel, slot = 0

// Whether the voxels on either side in some direction are of its region too, so that it is no corner of its hull.
INLINE bool lies_between(REGION_PARAMETERS, const uint voxel) {
  const Place at = place_of(grid, voxel / 32);
  const uint x = 32 * at.column + voxel % 32, pitch = 32 * grid.rowWords;
  const bool roomX = x > 0 && x + 1 < grid.width, roomY = at.y > 0 && at.y + 1 < grid.height;
  const bool roomZ = at.z > 0 && at.z + 1 < grid.depth;
  for (int way = 14; way < 27; ++way) {
    const int dx = way % 3 - 1, dy = way / 3 % 3 - 1, dz = way / 9 - 1;
    if ((dx != 0 && !roomX) || (dy != 0 && !roomY) || (dz != 0 && !roomZ)) continue;
    const uint step = dx + (dy + dz * grid.height) * pitch, ahead = voxel + step, behind = voxel - step;
    if ((mask[ahead / 8] >> ahead % 8 & mask[behind / 8] >> behind % 8 & 1) == 0) continue;
    if (LABEL_AT(ahead) == LABEL_AT(voxel) && LABEL_AT(behind) == LABEL_AT(voxel)) return true;
  }
  return false;
}

KERNEL count_members(REGION_PARAMETERS, const uint onlyCorners, global uchar* restrict kept, global uint* counts) {
  DECLARE_LAST_LABEL;
  uint pendingSlot = 0, pending = 0;
  FOR_EACH(octet, 4 * grid.words) {
    uint bits = 0;
    FOR_EACH_LABEL(octet) {
      if (slot == slots.count) continue;
      uint taken = same;
      for (uint left = onlyCorners ? same : 0; left != 0; left &= left - 1) {
        if (lies_between(grid, slots, table, map, mask, 8 * octet + lowest_bit(left))) taken -= left & (0 - left);
      }
      if (slot != pendingSlot && pending != 0) atomic_add(counts + pendingSlot, pending), pending = 0;
      pendingSlot = slot, pending += popcount(taken), bits |= taken;
    }
    kept[octet] = bits;
  }
  if (pending != 0) atomic_add(counts + pendingSlot, pending);
}

// `members` gets where each slot's voxels start, for one slot more than there are and then its end, and then the voxels.
// Their order within a region is left to chance, so nothing that reads them may depend on it.
KERNEL gather_members(REGION_PARAMETERS, global const uint* restrict starts, global uint* counts,
                      global uint* restrict members) {
  const uint head = slots.count + 2;
  FOR_EACH(i, head) members[i] = head + starts[i];
  DECLARE_LAST_LABEL;
  FOR_EACH(octet, 4 * grid.words) {
    FOR_EACH_LABEL(octet) {
      uint place = head + starts[slot] + atomic_sub(counts + slot, popcount(same)) - popcount(same);
      for (uint left = same; left != 0; left &= left - 1) members[place++] = 8 * octet + lowest_bit(left);
    }
  }
}

// Gives the mask's voxels the bits that `values` has for their slot, and others 0. Or gives the mask of those with one.
KERNEL spread_values(REGION_PARAMETERS, global const uint* restrict values, const uint givesMask,
                     global uchar* restrict out) {
  DECLARE_LAST_LABEL;
  FOR_EACH(octet, 4 * grid.words) {
    uint8 painted = 0;
    uint bits = 0;
    FOR_EACH_LABEL(octet) {
      if (slot == slots.count) continue;
      painted = select(painted, (uint8)values[slot], unpack_bits(same));
      bits |= same;
    }
    if (givesMask) out[octet] = bits;
    else ((global uint8*)out)[octet] = painted;
  }
}
