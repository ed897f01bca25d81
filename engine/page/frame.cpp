#include "page/frame.hpp"

#include <algorithm>
#include <cmath>

#include "core/voxel_types.hpp"

namespace voxql::page {
namespace {

template <typename Visit>
void forEachIn(const Index3& counts, Visit visit) {
  for (std::size_t z = 0; z < counts[2]; ++z) {
    for (std::size_t y = 0; y < counts[1]; ++y) {
      for (std::size_t x = 0; x < counts[0]; ++x) visit(Index3{x, y, z});
    }
  }
}

using VoxelReader = double (*)(const std::byte*, std::size_t);

VoxelReader readerOf(const Image& image) {
  return withVoxelType(image.type(), []<typename T>(T) -> VoxelReader {
    return
        [](const std::byte* data, std::size_t i) { return static_cast<double>(reinterpret_cast<const T*>(data)[i]); };
  });
}

}  // namespace

ViewFrame::ViewFrame(const Grid& grid) {
  const auto along = [&grid](std::size_t k, std::size_t axis) { return grid.direction[3 * k + axis]; };
  Index3 order{0, 1, 2};
  source = order;
  double bestFit = 0;
  do {
    const double fit = std::abs(along(0, order[0])) + std::abs(along(1, order[1])) + std::abs(along(2, order[2]));
    if (fit > bestFit) source = order;
    bestFit = std::max(fit, bestFit);
  } while (std::ranges::next_permutation(order).found);

  const Index3 strides{1, grid.size[0], grid.size[0] * grid.size[1]};
  for (std::size_t k = 0; k < 3; ++k) {
    flipped[k] = along(k, source[k]) < 0;
    size[k] = grid.size[source[k]];
    stride[k] = strides[source[k]];
    spacing[k] = grid.spacing[source[k]];
  }
}

Window windowOf(const Image& image) {
  const bool isColour = shownChannels(image) == 3;
  if (isColour && image.type() == VoxelType::uint8) return {};
  const VoxelReader read = readerOf(image);
  const std::size_t count = image.grid().voxelCount();
  // Odd, so that the samples do not fall in a few columns.
  const std::size_t step = count / 100'000 | 1;
  std::vector<double> samples;
  for (std::size_t i = 0; i < count; i += step) {
    const double value = read(image.data(), i * image.channels() + (isColour ? i % 3 : 0));
    // A distance map stands for "none" with a huge number.
    if (std::abs(value) < 1e18) samples.push_back(value);
  }
  if (samples.empty()) return {};
  const auto ranked = [&samples](std::size_t rank) {
    std::ranges::nth_element(samples, samples.begin() + static_cast<std::ptrdiff_t>(rank));
    return samples[rank];
  };
  const std::size_t outliers = samples.size() / 2000;
  Window window{ranked(outliers), ranked(samples.size() - 1 - outliers)};
  if (window.low == window.high) window = {ranked(0), ranked(samples.size() - 1)};
  if (window.low == window.high) window = {std::min(window.low, 0.0), std::max(window.high, 1.0)};
  return window;
}

std::vector<std::uint8_t> sampleImage(const Image& image, Window window, const ViewFrame& frame,
                                      const SampledBox& block) {
  const VoxelReader read = readerOf(image);
  const double gain = 255 / (window.high - window.low);
  std::vector<std::uint8_t> bytes;
  forEachIn(block.cells, [&](Index3 at) {
    for (std::size_t k = 0; k < 3; ++k) {
      at[k] = std::min(block.start[k] + at[k] * block.step[k] + block.step[k] / 2, frame.size[k] - 1);
    }
    for (int channel = 0; channel < shownChannels(image); ++channel) {
      const double level = (read(image.data(), frame.index(at) * image.channels() + channel) - window.low) * gain;
      bytes.push_back(level > 0 ? static_cast<std::uint8_t>(std::lrint(std::min(level, 255.0))) : 0);
    }
  });
  return bytes;
}

std::vector<std::uint8_t> sampleMask(const MaskVoxels& mask, const ViewFrame& frame, const SampledBox& block) {
  const VoxelReader read = readerOf(mask.image);
  const std::size_t channels = mask.image.channels(), cellBytes = mask.cellBytes();
  std::vector<std::uint8_t> bytes;
  forEachIn(block.cells, [&](const Index3& cell) {
    Index3 first{};
    Index3 extent{};
    for (std::size_t k = 0; k < 3; ++k) {
      first[k] = block.start[k] + cell[k] * block.step[k];
      extent[k] = std::min(block.step[k], frame.size[k] - first[k]);
    }
    double highest = 0;
    forEachIn(extent, [&](const Index3& by) {
      const std::size_t at = frame.index({first[0] + by[0], first[1] + by[1], first[2] + by[2]});
      highest = std::max(highest, read(mask.image.data(), at * channels));
    });
    const std::uint32_t label = mask.isLabels ? static_cast<std::uint32_t>(std::min(highest, 0x1p32 - 1)) : 1;
    for (std::size_t byte = 0; byte < cellBytes; ++byte) {
      bytes.push_back(highest >= mask.threshold ? static_cast<std::uint8_t>(label >> 8 * byte) : 0);
    }
  });
  return bytes;
}

std::array<std::vector<std::size_t>, 3> sliceAreas(const MaskVoxels& mask, const ViewFrame& frame) {
  const Index3& size = mask.image.grid().size;
  const std::size_t channels = mask.image.channels();
  std::array<std::vector<std::size_t>, 3> stored;
  for (std::size_t axis = 0; axis < 3; ++axis) stored[axis].resize(size[axis]);
  withVoxelType(mask.image.type(), [&]<typename Voxel>(Voxel) {
    const std::vector<Voxel> blank(size[0] * channels);
    forEachIn({1, size[1], size[2]}, [&](const Index3& at) {
      const Voxel* const row = mask.image.voxels<Voxel>().data() + (at[2] * size[1] + at[1]) * blank.size();
      if (std::equal(blank.begin(), blank.end(), row)) return;
      std::size_t inRow = 0;
      for (std::size_t x = 0; x < size[0]; ++x) {
        const std::size_t inside = static_cast<double>(row[x * channels]) >= mask.threshold ? 1 : 0;
        stored[0][x] += inside;
        inRow += inside;
      }
      stored[1][at[1]] += inRow;
      stored[2][at[2]] += inRow;
    });
  });

  std::array<std::vector<std::size_t>, 3> areas;
  for (std::size_t k = 0; k < 3; ++k) {
    areas[k] = std::move(stored[frame.source[k]]);
    if (frame.flipped[k]) std::ranges::reverse(areas[k]);
  }
  return areas;
}

}  // namespace voxql::page
