// The CPU's shape of correlation_faces.cl. A work-item has the faces of a strip of x, and counts of type FACE.
#if DOUBLES
#define Sums Real8
#endif
#include "texture/pearson.cl"
#include "texture/correlation_faces.cl"

typedef JOIN(FACE, 16) Counts;

// A strip's faces, from `margin` before its first voxel to as far past its last. Those beyond the image stay empty of
// values in the range. Changes are noted for chunks of 16 faces.
typedef struct {
  local Counts* faces;
  local ulong* faceWeights;
  local uchar* changed;
  local uchar16* edges;
  local const ulong* weights;
  uint vectors;  // in a face
} Strip;

// Slides `count` faces, from `column` of the strip and `x` of the image, and tells whether any changed.
INLINE bool slide_faces(const Box box, const Stretch stretch, const Step step, const Strip strip, const uint column,
                        const uint x, const uint count) {
  // Slices tend to share the sets of the cache, so the edges are read from them just once.
  const uchar16 real = as_uchar16((uchar16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15) < (uchar)count);
  uchar16 differences = 0;
  for (uint z = 0; z < stretch.depth; ++z) {
    const uint chunk = (z * stretch.slice + x) / 16;
    const uchar16 in = real & (step.enters ? ((global const uchar16*)step.entering)[chunk] : (uchar16)box.count);
    const uchar16 gone = real & (step.leaves ? ((global const uchar16*)step.leaving)[chunk] : (uchar16)box.count);
    strip.edges[2 * z] = in, strip.edges[2 * z + 1] = gone;
    differences |= in ^ gone;
  }
  if ((as_ulong2(differences).x | as_ulong2(differences).y) == 0) return false;
  // Updates of one face often hit one count, and wait for each other. So four faces take turns.
  const uint faceSize = 16 * strip.vectors;
  for (uint first = 0; first < 16; first += 4) {
    local FACE* const faces = (local FACE*)strip.faces + (column + first) * faceSize;
    local const uchar* edge = (local const uchar*)strip.edges + first;
    ulong weights[4] = {0};
    for (uint z = 0; z < stretch.depth; ++z, edge += 32) {
#pragma unroll
      for (uint i = 0; i < 4; ++i) {
        local FACE* const face = faces + i * faceSize;
        const uint in = edge[i], gone = edge[16 + i];
        ++face[in], --face[gone];
        weights[i] += strip.weights[in] - strip.weights[gone];
      }
    }
    for (uint i = 0; i < 4; ++i) strip.faceWeights[column + first + i] += weights[i];
  }
  return true;
}

INLINE int8 add_pairs(const int8 a, const int8 b) { return (int8)(a.even + a.odd, b.even + b.odd); }

// The squared counts of the eight boxes from `column` on. `counts` holds the box before them, and then the last.
INLINE int8 slide_boxes(const Box box, const Strip strip, const uint column, local short16* counts) {
  local const Counts* const entering = strip.faces + (column + box.radiusX) * strip.vectors;
  local const Counts* const leaving = strip.faces + (column - box.radiusX - 1) * strip.vectors;
  int8 sums[8] = {(int8)0};
  for (uint vector = 0; vector < strip.vectors; ++vector) {
    short16 held = counts[vector];
#pragma unroll
    for (uint x = 0; x < 8; ++x) {
      const uint at = x * strip.vectors + vector;
      held += convert_short16(entering[at]) - convert_short16(leaving[at]);
      const int8 even = convert_int8(held.even), odd = convert_int8(held.odd);
      sums[x] += even * even + odd * odd;
    }
    counts[vector] = held;
  }
  return add_pairs(add_pairs(add_pairs(sums[0], sums[1]), add_pairs(sums[2], sums[3])),
                   add_pairs(add_pairs(sums[4], sums[5]), add_pairs(sums[6], sums[7])));
}

INLINE float8 pearson_each(const uint bins, const int8 totals, const int8 squares, const ulong8 dots, const Target target) {
#if DOUBLES
  return convert_float8(pearson_of_reals(bins, real_of_each(8, totals), real_of_each(8, squares), real_of_whole_each(dots), target));
#else
#define LANE(i) pearson(bins, totals.s##i, squares.s##i, dots.s##i, target)
  return (float8)(LANE(0), LANE(1), LANE(2), LANE(3), LANE(4), LANE(5), LANE(6), LANE(7));
#endif
}

KERNEL correlate_faces(const Grid grid, const Box box, global const uchar* restrict bins,
                       global const uint* restrict target, global const Target* restrict targetSums,
                       local Counts* workspace, global float* restrict out, const uint stripWidth, const Part part) {
  local ulong weights[256];
  local short16 counts[16];
  load_weights(box, target, weights);
  const int margin = (box.radiusX + 16) / 16 * 16, columns = stripWidth + 2 * margin, width = grid.width;
  Strip strip = {.faces = workspace, .weights = weights, .vectors = box.count / 16 + 1};
  strip.faceWeights = (local ulong*)(workspace + columns * strip.vectors);
  strip.edges = (local uchar16*)(strip.faceWeights + columns);
  strip.changed = (local uchar*)(strip.edges + 2 * (2 * box.radiusZ + 1));
  const uint stretches = grid.depth * box.stretches;

  FOR_EACH_IN_PART(item, stretches * ((width + stripWidth - 1) / stripWidth), part) {
    const Stretch stretch = stretch_of(grid, box, item % stretches);
    const int origin = item / stretches * stripWidth - margin;
    const uint faceVoxels = (2 * box.radiusY + 1) * stretch.depth;
    for (uint i = 0; i < columns * strip.vectors; ++i) strip.faces[i] = 0;
    for (int column = 0; column < columns; ++column) {
      ((local FACE*)(strip.faces + column * strip.vectors))[box.count] = faceVoxels;
      strip.faceWeights[column] = (ulong)faceVoxels << OUTSIDE_BIT;
    }

    for (int y = stretch.leadY; y < stretch.endY; ++y) {
      const Step step = step_to(grid, box, stretch, bins, y);
      for (int column = 0, x = origin; column < columns; column += 16, x += 16) {
        strip.changed[column / 16] =
            x >= 0 && x < width && slide_faces(box, stretch, step, strip, column, x, min(width - x, 16));
      }
      if (y < stretch.firstY) continue;

      bool sliding = false;
      ulong weight = 0;
      for (int column = margin; column < min(columns - margin, width - origin); column += 8) {
        global float8* const results = (global float8*)(out + (stretch.ownSlice + y * stretch.pitch + origin + column));
        bool isNew = y == stretch.firstY;
        for (uint chunk = (column - box.radiusX) / 16; chunk <= (column + 7 + box.radiusX) / 16; ++chunk) {
          isNew |= strip.changed[chunk];
        }
        if (isNew && !sliding) {
          weight = 0;
          for (uint vector = 0; vector < strip.vectors; ++vector) counts[vector] = 0;
          for (int face = column - 1 - box.radiusX; face < column + box.radiusX; ++face) {
            weight += strip.faceWeights[face];
            for (uint vector = 0; vector < strip.vectors; ++vector) {
              counts[vector] += convert_short16(strip.faces[face * strip.vectors + vector]);
            }
          }
        }
        sliding = isNew;
        if (!isNew) {
          *results = *(results - stretch.pitch / 8);
          continue;
        }
        ulong each[8];
#pragma unroll
        for (int x = 0; x < 8; ++x) {
          each[x] = weight += strip.faceWeights[column + x + box.radiusX] - strip.faceWeights[column + x - box.radiusX - 1];
        }
        const ulong8 both = vload8(0, each);
        const int8 outside = convert_int8(both >> OUTSIDE_BIT), squares = slide_boxes(box, strip, column, counts);
        const int8 totals = (int)faceVoxels * (2 * box.radiusX + 1) - outside;
        *results = pearson_each(box.count, totals, squares - outside * outside, both & ((1ul << OUTSIDE_BIT) - 1), *targetSums);
      }
    }
  }
}
