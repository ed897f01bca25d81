// crossCorrelation for few bins. Each x has the histogram of the box's face there, which slides along y at the cost
// of one edge of the box. The box's histogram then slides along x by whole faces, many bins in one instruction.
// Where no face changes, as in the air around a head, the row before is repeated.
//
// Rows beyond the image count as values outside the range, so every step has a row that enters and one that leaves.

// A face also has the sum of its voxels' weights: above this bit it counts values outside, below it is the dot product.
#define OUTSIDE_BIT 48

INLINE void load_weights(const Box box, global const uint* target, local ulong* weights) {
  FOR_EACH_IN_GROUP(bin, box.count + 1) weights[bin] = bin < box.count ? target[bin] : 1ul << OUTSIDE_BIT;
}

// The rows and slices of one stretch. It starts sliding at `leadY`, so that the faces are full at `firstY`.
typedef struct {
  int leadY, firstY, endY;
  uint depth;
  uint pitch, slice;
  uint firstSlice, ownSlice;  // as indices of voxels
} Stretch;

INLINE Stretch stretch_of(const Grid grid, const Box box, const uint index) {
  const int z = index % grid.depth, firstZ = max(z - box.radiusZ, 0), firstY = index / grid.depth * box.stretch;
  const uint pitch = 32 * grid.rowWords, slice = pitch * grid.height;
  const Stretch stretch = {max(firstY - 2 * box.radiusY, -box.radiusY), firstY, min(firstY + box.stretch, grid.height),
                           min(z + box.radiusZ + 1, (int)grid.depth) - firstZ, pitch, slice, firstZ * slice, z * slice};
  return stretch;
}

// The edges that enter and leave on the way to a row.
typedef struct {
  bool enters, leaves;
  global const uchar *entering, *leaving;
} Step;

INLINE Step step_to(const Grid grid, const Box box, const Stretch stretch, global const uchar* bins, const int y) {
  const bool enters = y + box.radiusY < (int)grid.height, leaves = y > max(stretch.firstY, box.radiusY);
  const Step step = {enters, leaves, bins + (stretch.firstSlice + (enters ? y + box.radiusY : 0) * stretch.pitch),
                     bins + (stretch.firstSlice + (leaves ? y - box.radiusY - 1 : 0) * stretch.pitch)};
  return step;
}
