#pragma once

#include "ops/trial.hpp"

namespace voxql::test {

struct PlainBins {
  double low, high;
  int bins;

  void count(float value, std::vector<double>& counts) const {
    if (value >= low && value < high)
      ++counts[std::min(static_cast<int>((value - low) / ((high - low) / bins)), bins - 1)];
  }
  std::string arguments() const { return fmt::format("{}, {}, {}", low, high, bins); }
};

inline std::vector<double> plainHistogram(const Voxels& image, const Voxels& mask, PlainBins binning) {
  std::vector<double> counts(binning.bins);
  for (std::size_t index = 0; index < image.size(); ++index) {
    if (mask[index] != 0) binning.count(image[index], counts);
  }
  return counts;
}

}  // namespace voxql::test
