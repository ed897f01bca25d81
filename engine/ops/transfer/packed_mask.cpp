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
  return std::ranges::all_of(words, [](std::uint32_t word) { return word == 0; });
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
  for (std::size_t index = 0; index < layout_.rows(); ++index, voxels += width) {
    const std::span<const std::uint32_t> words = row(index);
    const auto octetAt = [words](std::size_t x) { return voxelsOfOctet[words[x / 32] >> x % 32 & 0xff].data(); };
    if (hasNoBit(words)) {
      std::memset(voxels, 0, width);
      continue;
    }
    std::size_t x = 0;
    for (; x + 8 <= width; x += 8) std::memcpy(voxels + x, octetAt(x), 8);
    if (x < width) std::memcpy(voxels + x, octetAt(x), width - x);
  }
}

}  // namespace voxql
