// One channel of a run of dense rows, of type SOURCE, into padded rows of type VOXEL.
#include "octets.cl"

// Sets *notFinite where it replaces a value by 0.
KERNEL pad_rows(const Grid grid, global const SOURCE* restrict dense, const uint firstRow, const uint rows,
                const uint channel, const uint channels, global JOIN(VOXEL, 8) * restrict out, global uint* notFinite) {
  const uint rowOctets = 4 * grid.rowWords;
  FOR_EACH(octet, rows * rowOctets) {
    const uint row = octet / rowOctets, x = 8 * (octet - row * rowOctets);
    VOXEL lanes[8];
    for (uint lane = 0; lane < 8; ++lane) {
      lanes[lane] = x + lane < grid.width ? (VOXEL)dense[(row * grid.width + x + lane) * channels + channel] : 0;
    }
    JOIN(VOXEL, 8) voxels = vload8(0, lanes);
#ifdef FLOATING
    if (!all(isfinite(voxels))) {
      // Every writer stores 1.
      racy_store(notFinite, 1);
      voxels = select((float8)0, voxels, isfinite(voxels));
    }
#endif
    out[firstRow * rowOctets + octet] = voxels;
  }
}
