// Voxel-by-voxel kernels work on octets: eight voxels of a row, which are one byte of a mask.
typedef struct {
  float8 value;
  uint bits;
} Octet;

#define OCTET_BITS (int8)(1, 2, 4, 8, 16, 32, 64, 128)
#define load_octet(type, image, octet) convert_float8(((global const JOIN(type, 8)*)(image))[octet])

INLINE uint pack_bits(const int8 truth) {
  const int8 bits = truth & OCTET_BITS;
  const int4 four = bits.lo | bits.hi;
  const int2 two = four.lo | four.hi;
  return two.x | two.y;
}

INLINE int8 unpack_bits(const uint bits) { return ((int8)(bits)&OCTET_BITS) != 0; }

INLINE uint real_octet_bits(const Grid grid, const uint octet) {
  return real_bits(grid, place_of(grid, octet / 4).column) >> 8 * (octet % 4) & 255;
}

INLINE uint octet_x(const Grid grid, const uint octet) { return 32 * place_of(grid, octet / 4).column + 8 * (octet % 4); }

// A whole number that sorts as the float does. Both zeros have one key.
INLINE uint ordered_key(const float value) {
  const uint bits = value == 0 ? 0 : as_uint(value);
  return bits ^ (bits >> 31 ? ~0u : 0x80000000u);
}

INLINE float value_of_key(const uint key) { return as_float(key ^ (key >> 31 ? 0x80000000u : ~0u)); }
