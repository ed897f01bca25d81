#pragma once

#include <cstdint>

namespace voxql {

enum class Type : std::uint8_t {
  number,
  boolean,
  string,
  mask,
  image,
  model,
  list,
  /// Made by passes, for operators to share; the language has no name for them.
  labelling,
  range,
};

constexpr bool isScalar(Type type) { return type == Type::number || type == Type::boolean; }

/// The primitives. Operands are in ImgQL's order; k is a number, t a bool, a and b masks, u and v number images,
/// m a model, and s a number or a number image, where at least one s of a node is an image.
// clang-format off
enum class Op : std::uint8_t {
  // Leaves. Node::value is the number, 0 or 1 for a bool, or an index into Program::strings or Program::loads.
  literal, input,

  // (k, k) -> number; (k, k) -> bool; on bools.
  numberAdd, numberSubtract, numberMultiply, numberDivide,
  numberLess, numberLessEqual, numberGreater, numberGreaterEqual, numberEqual, numberNotEqual,
  boolAnd, boolOr, boolNot,

  // Voxel by voxel, giving masks.
  fillMask,                                                         // (t)
  border,                                                           // ()
  maskAnd, maskOr, maskXor, maskNot,
  chooseMask,                                                       // (t, a, b)
  less, lessEqual, greater, greaterEqual, equal, notEqual,          // (s, s)

  // Voxel by voxel, giving number images.
  fillImage,                                                        // (k)
  x, y, z,                                                          // ()
  add, subtract, multiply,                                          // (s, s)
  divide,                                                           // (s, v), with the rule for tiny divisors
  abs,                                                              // (u)
  overlay,                                                          // (a, u outside, v inside)
  chooseImage,                                                      // (t, u, v)

  // Models. A pass replaces these once the inputs' channels are known.
  intensity, red, green, blue, alpha,                               // (m)
  compose,                                                          // its channels -> model
  medianModel,                                                      // (m, k) -> model

  // Space.
  near, through, lcc, maxvol, components, componentVolume, dt, pdt,

  // Statistics.
  volume, physicalVolume, min, max, avg, sum, deviation, percentiles, otsu, crossCorrelation, histogram,
  argmax, argmin, hausdorff,

  // Filters.
  median, meanFilter, minFilter, maxFilter, gaussian, gradient, haar, ihaar, neighbours, life,

  // Made by passes only.
  channel,                                                          // Node::value is 4 times the input, plus the channel
  cached,                                                           // Node::value names a result of an earlier run
  label,                                                            // (a) -> labelling
  range, rangeMin, rangeMax,                                        // (u) -> range; (range) -> number
  closedBall, openBall,                                             // (a, k): pdt(a) <=. k; pdt(a) <. k
};
// clang-format on

}  // namespace voxql
