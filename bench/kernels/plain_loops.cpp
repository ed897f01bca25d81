#include "kernels/plain_loops.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <queue>

namespace voxql::bench {
namespace {

/// A position and its two neighbours, with the nearest in place of one past an end.
std::array<std::size_t, 3> around(std::size_t position, std::size_t length) {
  return {position > 0 ? position - 1 : 0, position, std::min(position + 1, length - 1)};
}

}  // namespace

std::vector<std::int16_t> plainMedian(const Grid& grid, std::span<const std::int16_t> image) {
  const auto [width, height, depth] = grid.size;
  std::vector<std::int16_t> medians(image.size());
  std::array<std::int16_t, 27> box{};
  for (std::size_t index = 0; index < image.size(); ++index) {
    std::size_t count = 0;
    for (const std::size_t z : around(index / width / height, depth)) {
      for (const std::size_t y : around(index / width % height, height)) {
        for (const std::size_t x : around(index % width, width)) box[count++] = image[(z * height + y) * width + x];
      }
      if (depth == 1) break;
    }
    std::nth_element(box.begin(), box.begin() + count / 2, box.begin() + count);
    medians[index] = box[count / 2];
  }
  return medians;
}

std::vector<double> plainHistogram(std::span<const float> image, int bins) {
  std::vector<std::uint32_t> counts(bins);
  const double binWidth = 1.0 / bins;
  for (const float value : image) {
    if (value >= 0 && value < 1) ++counts[static_cast<int>(value / binWidth)];
  }
  return {counts.begin(), counts.end()};
}

std::vector<float> plainHaar(const Grid& grid, std::span<const float> image) {
  std::vector<float> from(image.begin(), image.end());
  std::vector<float> to(from.size());
  std::size_t stride = 1;
  for (const std::size_t length : grid.size) {
    const std::size_t pairs = length / 2;
    for (std::size_t start = 0; start < from.size(); start += length * stride) {
      for (std::size_t pair = 0; pair < pairs; ++pair) {
        for (std::size_t line = start; line < start + stride; ++line) {
          const float first = from[line + 2 * pair * stride];
          const float second = from[line + (2 * pair + 1) * stride];
          to[line + pair * stride] = (first + second) / 2;
          to[line + (pairs + pair) * stride] = (first - second) / 2;
        }
      }
      const std::size_t last = start + (length - 1) * stride;
      if (length % 2 == 1) std::copy_n(&from[last], stride, &to[last]);
    }
    from.swap(to);
    stride *= length;
  }
  return from;
}

std::vector<std::uint8_t> plainLife(const Grid& grid, std::span<const std::uint8_t> start, int steps) {
  const auto [width, height, depth] = grid.size;
  std::vector<std::uint8_t> board(start.begin(), start.end());
  std::vector<std::uint8_t> next(board.size());
  for (int step = 0; step < steps; ++step, board.swap(next)) {
    for (std::size_t row = 0; row < height * depth; ++row) {
      const std::size_t top = row - row % height;
      const std::uint8_t* const above = &board[(top + (row + height - 1) % height) * width];
      const std::uint8_t* const here = &board[row * width];
      const std::uint8_t* const below = &board[(top + (row + 1) % height) * width];
      const auto column = [=](std::size_t x) { return above[x] + here[x] + below[x]; };
      for (std::size_t x = 0; x < width; ++x) {
        const int block = column(x > 0 ? x - 1 : width - 1) + column(x) + column(x + 1 < width ? x + 1 : 0);
        next[row * width + x] = ((block - here[x]) | here[x]) == 3 ? 1 : 0;
      }
    }
  }
  return board;
}

std::size_t plainArgmax(std::span<const float> image) { return std::ranges::max_element(image) - image.begin(); }

std::vector<double> plainGeodesic(const Grid& grid, std::span<const std::uint8_t> image) {
  const auto [width, height, depth] = grid.size;
  std::vector<double> lengths(image.size(), INFINITY);
  using Offer = std::pair<double, std::size_t>;
  std::priority_queue<Offer, std::vector<Offer>, std::greater<>> waiting;
  const auto offer = [&](std::size_t index, double length) {
    if (image[index] != 0 && length < lengths[index]) waiting.emplace(lengths[index] = length, index);
  };
  for (std::size_t index = 0; index < image.size(); ++index) {
    if (image[index] == 2) offer(index, 0);
  }
  const std::array steps{0.0, 1.0, std::sqrt(2.0), std::sqrt(3.0)};
  while (!waiting.empty()) {
    const auto [length, index] = waiting.top();
    waiting.pop();
    if (length > lengths[index]) continue;
    const std::array from{index % width, index / width % height, index / width / height};
    for (const std::size_t z : around(from[2], depth)) {
      for (const std::size_t y : around(from[1], height)) {
        for (const std::size_t x : around(from[0], width)) {
          offer((z * height + y) * width + x, length + steps[(x != from[0]) + (y != from[1]) + (z != from[2])]);
        }
      }
    }
  }
  return lengths;
}

}  // namespace voxql::bench
