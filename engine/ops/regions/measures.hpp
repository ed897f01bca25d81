#pragma once

#include "ops/operator.hpp"

/// Measurements of all regions at once, with the bits that each region's own would have.
namespace voxql::ops {

extern const Operator sumsOfRegions, meansOfRegions, deviationsOfRegions;
extern const Operator leastOfRegions, greatestOfRegions, quantilesOfRegions;

Term measureRegions(const Operator& measure, Term measurement, const RegionSplit& split);

/// The rule of a measurement of (u, a) or (u, a, q).
template <const Operator& Measure>
std::optional<Term> measuredBy(Term measurement, const RegionSplit& split) {
  return measureRegions(Measure, measurement, split);
}

std::optional<Term> volumesForRegions(Term measurement, const RegionSplit& split);

/// The lists of each region's least x, y and z, and of its greatest.
std::vector<Term> boxesOfRegions(Term keys, Term map);

/// Waits for a double for each slot of a launch.
std::vector<double> readNumbers(Queue& queue, const Buffer& buffer);

}  // namespace voxql::ops
