#include "ops/transfer/packed_mask.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "ops/call.hpp"

namespace voxql {
namespace {

constexpr auto voxelsOfOctet = [] {
  std::array<std::array<std::uint8_t, 8>, 256> table{};
  for (std::size_t bits = 0; bits < table.size(); ++bits) {
    for (std::size_t x = 0; x < 8; ++x) table[bits][x] = bits >> x & 1;
  }
  return table;
}();

bool hasNoBit(std::span<const std::uint32_t> words) {
  // Each word equals the next. The library compares far faster than a loop that may stop.
  return words[0] == 0 && std::equal(words.begin() + 1, words.end(), words.begin());
}

}  // namespace

PackedMask::PackedMask(Queue& queue, const Grid& grid, const Buffer& mask)
    : layout_(grid.squeezed()), words_(readWords(queue, mask, layout_.words)) {}

std::span<const std::uint32_t> PackedMask::row(std::size_t index) const {
  return std::span(words_).subspan(index * layout_.rowWords, layout_.rowWords);
}

bool PackedMask::isEmpty() const { return hasNoBit(words_); }

bool PackedMask::isFull() const {
  for (std::size_t index = 0; index < layout_.rows(); ++index) {
    std::size_t count = 0;
    for (const std::uint32_t word : row(index)) count += std::popcount(word);
    if (count < layout_.width) return false;
  }
  return true;
}

void PackedMask::unpackInto(std::byte* voxels) const {
  const std::size_t width = layout_.width;
  // All at once, a processor need not read the memory first.
  std::memset(voxels, 0, layout_.rows() * width);
  for (std::size_t index = 0; index < layout_.rows(); ++index, voxels += width) {
    const std::span<const std::uint32_t> words = row(index);
    const auto octetAt = [words](std::size_t x) { return voxelsOfOctet[words[x / 32] >> x % 32 & 0xff].data(); };
    if (hasNoBit(words)) continue;
    std::size_t x = 0;
    for (; x + 8 <= width; x += 8) std::memcpy(voxels + x, octetAt(x), 8);
    if (x < width) std::memcpy(voxels + x, octetAt(x), width - x);
  }
}

}  // namespace voxql
