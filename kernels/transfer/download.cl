// A run of padded rows into dense ones: a mask into bytes, labels as they are, or a number image of type VOXEL into one
// channel of floats.
#include "lib/octets.cl"

#ifdef LABELS
#define TARGET uint
#define octet_at(octet) ((global const uint8*)image)[octet]
#elif defined(VOXEL)
#define TARGET float
#define octet_at(octet) load_octet(VOXEL, image, octet)
#else
#define TARGET uchar
#define octet_at(octet) convert_uchar8(-unpack_bits(image[octet]))
#endif

KERNEL unpad_rows(const Grid grid, global const uchar* restrict image, const uint firstRow, const uint rows,
                  const uint channel, const uint channels, global TARGET* restrict dense) {
  const uint rowOctets = 4 * grid.rowWords;
  FOR_EACH(octet, rows * rowOctets) {
    const uint row = octet / rowOctets, x = 8 * (octet - row * rowOctets);
    TARGET lanes[8];
    vstore8(octet_at(firstRow * rowOctets + octet), 0, lanes);
    for (uint lane = 0; lane < 8; ++lane) {
      if (x + lane < grid.width) dense[(row * grid.width + x + lane) * channels + channel] = lanes[lane];
    }
  }
}
