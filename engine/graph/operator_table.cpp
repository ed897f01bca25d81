// The one list of ImgQL's operators. Type checking, `--ops` and docs/operators.md come from it.
#include "graph/operator_table.hpp"

namespace voxql {
namespace {

constexpr OperatorRow::Meaning derived;

constexpr OperatorRow logicRows[] = {
    {"tt", "-> mask", derived, "Every voxel."},
    {"ff", "-> mask", derived, "No voxel."},
    {"bconstant", "t: bool -> mask", Op::fillMask, "Every voxel if t is true, else none."},
    {"border", "-> mask", Op::border, "The voxels that are first or last along some axis."},
    {"and &", "a: mask, b: mask -> mask", Op::maskAnd, "The voxels in both."},
    {"or |", "a: mask, b: mask -> mask", Op::maskOr, "The voxels in either."},
    {"xor", "a: mask, b: mask -> mask", Op::maskXor, "The voxels in exactly one."},
    {"not !", "a: mask -> mask", Op::maskNot, "The voxels outside a."},
    {"\\", "a: mask, b: mask -> mask", derived, "The voxels of a that are not in b."},
    {".&.", "s: bool, t: bool -> bool", Op::boolAnd, "Whether both hold."},
    {".|.", "s: bool, t: bool -> bool", Op::boolOr, "Whether either holds."},
    {"!.", "t: bool -> bool", Op::boolNot, "Whether t is false."},
};

constexpr OperatorRow arithmeticRows[] = {
    {"+", "u: image, v: image -> image", Op::add, "The sum."},
    {"+. +", "u: image, k: number -> image", Op::add, "The sum."},
    {".+ +", "k: number, u: image -> image", derived, "The sum."},
    {".+. +", "j: number, k: number -> number", Op::numberAdd, "The sum."},
    {"-", "u: image, v: image -> image", Op::subtract, "The difference."},
    {"-. -", "u: image, k: number -> image", Op::subtract, "The difference."},
    {".- -", "k: number, u: image -> image", Op::subtract, "The difference."},
    {".-. -", "j: number, k: number -> number", Op::numberSubtract, "The difference."},
    {"*", "u: image, v: image -> image", Op::multiply, "The product."},
    {"*. *", "u: image, k: number -> image", Op::multiply, "The product."},
    {".* *", "k: number, u: image -> image", derived, "The product."},
    {".*. *", "j: number, k: number -> number", Op::numberMultiply, "The product."},
    {"/", "u: image, v: image -> image", Op::divide, "The quotient; the largest float32 where abs(v) <= 1.1920929e-8."},
    {"/. /", "u: image, k: number -> image", derived, "u times the float32 nearest to 1 / k."},
    {"./ /", "k: number, v: image -> image", Op::divide,
     "The quotient; the largest float32 where abs(v) <= 1.1920929e-8."},
    {"./. /", "j: number, k: number -> number", Op::numberDivide, "The quotient; infinite or NaN if k is 0."},
    {"divZ", "u: image, v: image, w: image -> image", derived, "u / v, but w where v is 0."},
    {"abs", "u: image -> image", Op::abs, "The absolute value."},
    {"norm", "k: number, u: image -> image", derived, "u scaled so that its maximum is k: (u * k) / max(u)."},
};

constexpr OperatorRow comparisonRows[] = {
    {"<", "u: image, v: image -> mask", Op::less, "Where u is below v."},
    {"<. <", "u: image, k: number -> mask", Op::less, "Where u is below k."},
    {".< <", "k: number, u: image -> mask", derived, "Where k is below u."},
    {".<. <", "j: number, k: number -> bool", Op::numberLess, "Whether j is below k."},
    {"<=", "u: image, v: image -> mask", Op::lessEqual, "Where u is at most v."},
    {"<=. <=", "u: image, k: number -> mask", Op::lessEqual, "Where u is at most k."},
    {".<= <=", "k: number, u: image -> mask", derived, "Where k is at most u."},
    {".<=. <=", "j: number, k: number -> bool", Op::numberLessEqual, "Whether j is at most k."},
    {">", "u: image, v: image -> mask", Op::greater, "Where u is above v."},
    {">. >", "u: image, k: number -> mask", Op::greater, "Where u is above k."},
    {".> >", "k: number, u: image -> mask", derived, "Where k is above u."},
    {".>. >", "j: number, k: number -> bool", Op::numberGreater, "Whether j is above k."},
    {">=", "u: image, v: image -> mask", Op::greaterEqual, "Where u is at least v."},
    {">=. >=", "u: image, k: number -> mask", Op::greaterEqual, "Where u is at least k."},
    {".>= >=", "k: number, u: image -> mask", derived, "Where k is at least u."},
    {".>=. >=", "j: number, k: number -> bool", Op::numberGreaterEqual, "Whether j is at least k."},
    {"==", "u: image, v: image -> mask", Op::equal, "Where u is equal to v."},
    {"=. ==", "u: image, k: number -> mask", Op::equal, "Where u is equal to k."},
    {".= ==", "k: number, u: image -> mask", derived, "Where k is equal to u."},
    {".=. ==", "j: number, k: number -> bool", Op::numberEqual, "Whether j is equal to k."},
    {"!=", "u: image, v: image -> mask", Op::notEqual, "Where u differs from v."},
    {"!=", "u: image, k: number -> mask", Op::notEqual, "Where u differs from k."},
    {"!=", "k: number, u: image -> mask", "numberDiffers", "Where k differs from u."},
    {"!=", "j: number, k: number -> bool", Op::numberNotEqual, "Whether j differs from k."},
    {"threshold", "u: image, k: number -> mask", derived, "Where u is at least k."},
    {"between", "lo: number, hi: number, u: image -> mask", derived, "Where u is at least lo and at most hi."},
};

constexpr OperatorRow imageRows[] = {
    {"constant", "k: number -> image", Op::fillImage, "k at every voxel."},
    {"x", "-> image", Op::x, "Each voxel's index along the first axis, from 0."},
    {"y", "-> image", Op::y, "Each voxel's index along the second axis."},
    {"z", "-> image", Op::z, "Each voxel's index along the third axis; 0 in 2D."},
    {"mask", "u: image, a: mask -> image", derived, "u inside a, and 0 outside."},
    {"booleanToNumber", "k: number, a: mask -> image", derived, "k inside a, and 0 outside."},
    {"overlayB", "a: mask, no: image, yes: image -> image", Op::overlay, "yes inside a, and no outside."},
    {"overlayB", "a: mask, no: mask, yes: mask -> mask", "overlayMasks", "yes inside a, and no outside."},
    {"ifB", "t: bool, a: mask, b: mask -> mask", Op::chooseMask, "a if t is true, else b."},
    {"ifN", "t: bool, u: image, v: image -> image", Op::chooseImage, "u if t is true, else v."},
};

constexpr OperatorRow modelRows[] = {
    {"intensity", "m: model -> image", Op::intensity,
     "The grey channel, or 0.2126 red + (0.7152 green + 0.0722 blue)."},
    {"red", "m: model -> image", Op::red, "The red channel, or the grey one."},
    {"green", "m: model -> image", Op::green, "The green channel, or the grey one."},
    {"blue", "m: model -> image", Op::blue, "The blue channel, or the grey one."},
    {"alpha", "m: model -> image", Op::alpha, "The opacity channel; 255 if there is none."},
    {"rgb", "r: image, g: image, b: image -> model", Op::compose, "A colour model from its channels."},
    {"rgba", "r: image, g: image, b: image, alpha: image -> model", Op::compose, "A colour model with opacity."},
    {"overlayColor", "a: mask, m: model, r: number, g: number, b: number -> model", derived,
     "m in colour, with a painted over it."},
};

constexpr OperatorRow adjacencyRows[] = {
    {"near N", "a: mask -> mask", Op::near, "a and its neighbours."},
    {"interior I", "a: mask -> mask", derived,
     "The voxels of a with no neighbour outside it. The image's edge does not erode."},
    {"B+", "a: mask -> mask", derived, "The neighbours of a that are outside it."},
    {"through", "target: mask, via: mask -> mask", Op::through, "The components of via that hold a voxel of target."},
    {"~>", "via: mask, target: mask -> mask", derived, "through(target, via), written via ~> target."},
    {"touch T", "a: mask, b: mask -> mask", derived, "The components of a that overlap b or lie next to it."},
    {"grow", "a: mask, b: mask -> mask", derived, "a, and the components of b that touch it."},
    {"mayReach reach", "target: mask, via: mask -> mask", derived,
     "Where a path to target starts whose inner voxels are in via."},
    {"surrounded S", "a: mask, b: mask -> mask", derived,
     "The voxels of a from which no path leaves a without meeting b."},
    {"fillHoles", "a: mask -> mask", derived, "a, and all that it cuts off from the border."},
    {"lcc", "a: mask -> image", Op::lcc, "Component labels from 1, in raster order of first voxels; 0 outside a."},
    {"maxvol", "a: mask -> mask", Op::maxvol, "The largest component, or all that tie for it."},
    {"components", "a: mask -> number", Op::components, "The number of components."},
    {"componentVolume", "a: mask -> image", Op::componentVolume,
     "The number of voxels in each voxel's component; 0 outside a."},
    {"maskCC", "a: mask, b: mask -> image", derived, "lcc(b) inside a, and 0 outside."},
    {"minCC", "a: mask, b: mask -> number", derived, "The least value of maskCC(a, b), over the whole image."},
    {"maxCC", "a: mask, b: mask -> number", derived, "The greatest value of maskCC(a, b)."},
    {"collect", "a: mask, b: mask -> bool", derived, "Whether one component of b holds all of a; true if a is empty."},
};

constexpr OperatorRow distanceRows[] = {
    {"dt", "a: mask -> image", Op::dt,
     "The distance to the nearest voxel of a outside its interior; negative inside a."},
    {"pdt", "a: mask -> image", Op::pdt, "The distance to the nearest voxel of a; 0 inside it."},
    {"distleq", "radius: number, a: mask -> mask", derived, "Where pdt(a) is at most radius."},
    {"distgeq", "radius: number, a: mask -> mask", derived, "Where pdt(a) is at least radius."},
    {"distlt", "radius: number, a: mask -> mask", derived, "Where dt(a) is below radius."},
    {"dilate", "a: mask, radius: number -> mask", derived, "The voxels within radius of a."},
    {"erode", "a: mask, radius: number -> mask", derived, "The voxels further than radius from all that is outside a."},
    {"imopen", "a: mask, radius: number -> mask", derived, "Erodes, then dilates, which removes thin parts."},
    {"imclose", "a: mask, radius: number -> mask", derived, "Dilates, then erodes, which fills narrow gaps."},
    {"smoothen", "a: mask, radius: number -> mask", derived,
     "The voxels within radius of one that is at least radius deep in a."},
};

constexpr OperatorRow statisticsRows[] = {
    {"volume", "a: mask -> number", Op::volume, "The number of voxels."},
    {"physicalVolume", "a: mask -> number", Op::physicalVolume,
     "The volume in cubic mm, or in 2D the area in square mm."},
    {"min", "u: image -> number", Op::min, "The least value, ignoring NaN."},
    {"max", "u: image -> number", Op::max, "The greatest value, ignoring NaN."},
    {"sum", "u: image, a: mask -> number", Op::sum, "The sum of u over a."},
    {"avg", "u: image, a: mask -> number", Op::avg, "The mean of u over a; NaN if a is empty."},
    {"std", "u: image, a: mask -> number", Op::deviation, "The population standard deviation of u over a."},
    {"argmax", "u: image, a: mask -> mask", Op::argmax,
     "The one voxel of a with the greatest u; on a tie, the first in raster order."},
    {"argmin", "u: image, a: mask -> mask", Op::argmin,
     "The one voxel of a with the least u; on a tie, the first in raster order."},
    {"histogram", "u: image, a: mask, lo: number, hi: number, bins: number -> list", Op::histogram,
     "How many voxels of a fall in each bin."},
    {"percentiles", "u: image, a: mask, c: number -> image", Op::percentiles,
     "Each voxel's rank in a: (lower values + c * equal values) / count; -1 outside a and at NaN."},
    {"otsu", "u: image, a: mask, bins: number -> mask", Op::otsu,
     "The voxels of a above Otsu's threshold for u over a, as ITK places it."},
    {"crossCorrelation", "radius: number, u: image, v: image, a: mask, lo: number, hi: number, bins: number -> image",
     Op::crossCorrelation,
     "Pearson's correlation of u's histogram in a box around each voxel with v's histogram over a."},
    {"~", "u: image, v: image, radius: number, bins: number -> image", derived,
     "crossCorrelation with all of v over its range, written u ~[radius, bins] v."},
};

constexpr OperatorRow overlapRows[] = {
    {"emptyB", "a: mask -> bool", derived, "Whether a has no voxel."},
    {"nemptyB", "a: mask -> bool", derived, "Whether a has a voxel."},
    {"eqB", "a: mask, b: mask -> bool", derived, "Whether they are the same."},
    {"neqB", "a: mask, b: mask -> bool", derived, "Whether they differ."},
    {"leqB", "a: mask, b: mask -> bool", derived, "Whether b holds all of a."},
    {"dice", "a: mask, b: mask -> number", derived, "Twice the overlap, over the sum of the volumes."},
    {"jaccard", "a: mask, b: mask -> number", derived, "The overlap, over the union."},
    {"sensitivity", "a: mask, truth: mask -> number", derived, "The part of truth that a covers."},
    {"specificity", "a: mask, truth: mask -> number", derived, "The part of all outside truth that a leaves out."},
    {"hausdorff", "a: mask, b: mask, percent: number -> number", Op::hausdorff,
     "That percentile of the distances in mm from one surface to the other, taken the worse way."},
};

constexpr OperatorRow filterRows[] = {
    {"median", "u: image, radius: number -> image", Op::median, "The median of the box."},
    {"median", "m: model, radius: number -> model", Op::medianModel, "The median of the box, in each channel."},
    {"meanFilter", "u: image, radius: number -> image", Op::meanFilter, "The mean of the box."},
    {"minFilter", "u: image, radius: number -> image", Op::minFilter, "The least value in the box."},
    {"maxFilter", "u: image, radius: number -> image", Op::maxFilter, "The greatest value in the box."},
    {"gaussian", "u: image, sigma: number -> image", Op::gaussian,
     "A Gaussian blur, with sigma in mm, cut off at 4 sigma."},
    {"gradient", "u: image -> image", Op::gradient, "The length of the gradient by central differences, per mm."},
    {"haar", "u: image -> image", Op::haar,
     "One Haar level along each axis: means of pairs, half-differences, then an odd last sample."},
    {"ihaar", "u: image -> image", Op::ihaar, "The inverse of haar."},
    {"neighbours", "a: mask -> image", Op::neighbours,
     "How many of each voxel's neighbours are in a; there are none past the edge."},
    {"life", "a: mask, steps: number -> mask", Op::life, "Conway's Game of Life (B3/S23), with each z slice a torus."},
};

constexpr OperatorRow regionRows[] = {
    {"p", "a: mask, b: mask -> bool", derived, "Part: a is not empty, and b holds all of it."},
    {"pi", "a: mask, b: mask -> bool", derived, "p(b, a)."},
    {"pp", "a: mask, b: mask -> bool", derived, "Proper part: a is part of b, and not all of it."},
    {"ppi", "a: mask, b: mask -> bool", derived, "pp(b, a)."},
    {"eq", "a: mask, b: mask -> bool", derived, "Equal: each is part of the other."},
    {"o", "a: mask, b: mask -> bool", derived, "Overlap: they share a voxel."},
    {"po", "a: mask, b: mask -> bool", derived, "Partial overlap: they overlap, and neither is part of the other."},
    {"dr", "a: mask, b: mask -> bool", derived, "Discrete: neither is empty, and they share no voxel."},
    {"ec", "a: mask, b: mask -> bool", derived, "Externally connected: discrete, and next to each other."},
    {"dc", "a: mask, b: mask -> bool", derived, "Disconnected: discrete, and not next to each other."},
    {"tpp", "a: mask, b: mask -> bool", derived, "Tangential proper part: a proper part with a neighbour outside b."},
    {"tppi", "a: mask, b: mask -> bool", derived, "tpp(b, a)."},
    {"ntpp", "a: mask, b: mask -> bool", derived,
     "Non-tangential proper part: a proper part whose neighbours are all in b."},
    {"ntppi", "a: mask, b: mask -> bool", derived, "ntpp(b, a)."},
};

constexpr OperatorSection tableSections[] = {
    {"Logic", "", "", logicRows},
    {"Arithmetic", "",
     "A dot marks the side that is a number; without dots, either side may be one. Images are computed in float32 with "
     "one rounding an operation, and a number that meets an image is first rounded to float32.",
     arithmeticRows},
    {"Comparison", "", "Dots and rounding are as in arithmetic. Without dots, equality is written `==`.",
     comparisonRows},
    {"Making and choosing images", "", "", imageRows},
    {"Models and colour", "", "", modelRows},
    {"Adjacency and components", "",
     "Voxels that share a face, an edge or a corner are neighbours: 8 in 2D and 26 in 3D. A component is a largest set "
     "of voxels joined through neighbours. In raster order x varies fastest, then y, then z.",
     adjacencyRows},
    {"Distances", "",
     "Distances are exact, Euclidean and in mm, between the centres of voxels. With no voxel to measure to, their size "
     "is 1.8446743e19.",
     distanceRows},
    {"Statistics", "",
     "Bins split the range from lo up to hi evenly; hi itself and values outside are not counted. The box of "
     "`crossCorrelation` reaches radius mm along each axis, rounded half to even to at least one voxel, and ends at "
     "the image's edge. Two flat histograms correlate as 1, and a flat one with any other as 0.",
     statisticsRows},
    {"Comparing masks", "",
     "A ratio of nothing to nothing is NaN, as is `hausdorff` with an empty mask. A surface is the voxels of a mask "
     "that share a face with its outside or with the image's edge. Percentiles are interpolated linearly.",
     overlapRows},
    {"Filters", "",
     "Here a radius is a whole number of voxels, and the box has a side of 2 radius + 1. Past the image's edge, the "
     "nearest voxel repeats. `median` sorts NaN last; `minFilter` and `maxFilter` ignore it.",
     filterRows},
    {"Region calculus", "RegionCalculus", "The relations of RCC5 and RCC8D.", regionRows},
};

}  // namespace

std::span<const OperatorSection> operatorSections() { return tableSections; }

}  // namespace voxql
