// Filters work on vectors of LANES neighbouring voxels of a row. A file chooses LANES before it includes this one.
#define VECTOR(type) JOIN(type, LANES)
#define convert_lanes(type, vector) JOIN(convert_, VECTOR(type))(vector)
#define reinterpret_lanes(type, vector) JOIN(as_, VECTOR(type))(vector)

// A vector moved by one voxel, with a lane of `incoming` at the end that this frees.
#if LANES == 2
#define LANE_INDEX (int2)(0, 1)
#define slide_back(Type, v, incoming) (Type)((incoming).s0, (v).s0)
#define slide_on(Type, v, incoming) (Type)((v).s1, (incoming).s0)
#elif LANES == 4
#define LANE_INDEX (int4)(0, 1, 2, 3)
#define slide_back(Type, v, incoming) (Type)((incoming).s0, (v).s012)
#define slide_on(Type, v, incoming) (Type)((v).s123, (incoming).s0)
#elif LANES == 8
#define LANE_INDEX (int8)(0, 1, 2, 3, 4, 5, 6, 7)
#define slide_back(Type, v, incoming) (Type)((incoming).s0, (v).s012, (v).s3456)
#define slide_on(Type, v, incoming) (Type)((v).s1234, (v).s567, (incoming).s0)
#else
#define LANE_INDEX (int16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15)
#define slide_back(Type, v, incoming) (Type)((incoming).s0, (v).s012, (v).s3456, (v).s789abcde)
#define slide_on(Type, v, incoming) (Type)((v).s12345678, (v).s9abc, (v).sdef, (incoming).s0)
#endif

typedef VECTOR(VOXEL) Voxels;
typedef VECTOR(float) Floats;
typedef VECTOR(int) Ints;

// The vector that starts at a voxel whose index is a multiple of LANES.
#define load_lanes(image, voxel) (*(global const Voxels*)((image) + (voxel)))

// The same at any index.
#if CPU_SHAPE
#define UNALIGNED(type) struct __attribute__((packed)) { VECTOR(type) lanes; }
#define load_unaligned(type, address) ((global const UNALIGNED(type)*)(address))->lanes
#define store_unaligned(type, address, vector) (((global UNALIGNED(type)*)(address))->lanes = (vector))
#else
#define load_unaligned(type, address) JOIN(vload, LANES)(0, address)
#define store_unaligned(type, address, vector) JOIN(vstore, LANES)(vector, 0, address)
#endif

typedef struct {
  uint x, y, z;
  uint row;  // the index of the row's first voxel
} Spot;

INLINE uint row_pitch(const Grid grid) { return 32 * grid.rowWords; }
INLINE uint vector_count(const Grid grid) { return grid.words * (32 / LANES); }
INLINE uint row_at(const Grid grid, const uint y, const uint z) { return (z * grid.height + y) * row_pitch(grid); }

INLINE Spot spot_of(const Grid grid, const uint vector) {
  const Place place = place_of(grid, vector / (32 / LANES));
  const uint x = 32 * place.column + vector * LANES % 32;
  const Spot spot = {x, place.y, place.z, vector * LANES - x};
  return spot;
}

// Beyond an edge, the nearest voxel repeats.
INLINE uint nearest(const int position, const uint length) { return clamp(position, 0, (int)length - 1); }

// The vector at `x`, with the row's last voxel in place of padding.
INLINE Voxels load_extended(const Grid grid, global const VOXEL* row, const uint x) {
  const Voxels voxels = load_lanes(row, x);
  if (x + LANES <= grid.width) return voxels;
  const Floats last = row[grid.width - 1];
  return convert_lanes(VOXEL, (int)x + LANE_INDEX < (int)grid.width ? convert_lanes(float, voxels) : last);
}

// Devices make NaNs with different bits, so filters give just one.
#define NAN_BITS 0x7fc00000
INLINE Ints settled_bits(const Ints bits) { return (bits & INT_MAX) > 0x7f800000 ? (Ints)NAN_BITS : bits; }
INLINE Floats settled(const Floats values) {
  return reinterpret_lanes(float, settled_bits(reinterpret_lanes(int, values)));
}
