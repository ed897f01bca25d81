#pragma once

#include "ops/call.hpp"

/// The host sides of the primitives, under the name of the file that holds them.
namespace voxql::lower {

// voxelwise.cpp
Field numberOperation(const Call& call);
Field storeFormula(const Call& call);

// reductions.cpp
Field volume(const Call& call);
Field sum(const Call& call);
Field deviation(const Call& call);
Field range(const Call& call);
Field extreme(const Call& call);

// components.cpp
Field label(const Call& call);
Field through(const Call& call);
Field lcc(const Call& call);
Field components(const Call& call);
Field maxvol(const Call& call);
Field componentVolume(const Call& call);

// distance.cpp, ball.cpp, hausdorff.cpp
Field dt(const Call& call);
Field pdt(const Call& call);
Field ball(const Call& call);
Field hausdorff(const Call& call);

// histogram.cpp, otsu.cpp, percentiles.cpp, correlation.cpp
Field histogram(const Call& call);
Field otsu(const Call& call);
Field percentiles(const Call& call);
Field crossCorrelation(const Call& call);

// argmax.cpp, median.cpp, haar.cpp
Field bestVoxel(const Call& call);
Field median(const Call& call);
Field haar(const Call& call);

// separable.cpp
Field meanFilter(const Call& call);
Field extremeFilter(const Call& call);
Field gaussian(const Call& call);
Field gradient(const Call& call);

// life.cpp
Field neighbours(const Call& call);
Field life(const Call& call);

}  // namespace voxql::lower
