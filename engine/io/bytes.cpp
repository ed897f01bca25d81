#include "io/bytes.hpp"

#include <utility>

#include "core/system/address_space.hpp"
#include "core/system/process.hpp"

namespace voxql::io {
namespace {

constexpr std::size_t smallestSpare = 256 << 10;
constexpr std::size_t largestSpare = 64 << 20;

template <typename T, typename Swap>
void swapEach(Room numbers, Swap swap) {
  for (std::size_t at = 0; at + sizeof(T) <= numbers.size(); at += sizeof(T)) {
    T number;
    std::memcpy(&number, &numbers[at], sizeof(T));
    number = swap(number);
    std::memcpy(&numbers[at], &number, sizeof(T));
  }
}

}  // namespace

void convertByteOrder(Room numbers, std::size_t width, std::endian order) {
  if (order == std::endian::native) return;
  if (width == 2) swapEach<std::uint16_t>(numbers, [](auto number) { return __builtin_bswap16(number); });
  if (width == 4) swapEach<std::uint32_t>(numbers, [](auto number) { return __builtin_bswap32(number); });
  if (width == 8) swapEach<std::uint64_t>(numbers, [](auto number) { return __builtin_bswap64(number); });
}

std::uint32_t packedAt(Bytes row, std::size_t index, unsigned bits) {
  const std::size_t end = (index + 1) * bits;
  std::uint64_t window = 0;
  for (std::size_t at = index * bits / 8; at * 8 < end; ++at) window = window << 8 | static_cast<std::uint8_t>(row[at]);
  return window >> (8 - end % 8) % 8 & ((std::uint64_t{1} << bits) - 1);
}

void scatter(const char* from, std::size_t count, std::size_t width, char* to, std::ptrdiff_t step) {
  const auto copyEach = [=](auto size, std::ptrdiff_t items) {
    for (std::ptrdiff_t at = 0; at < items; ++at) std::memcpy(to + at * step, from + at * size, size);
  };
  const auto items = static_cast<std::ptrdiff_t>(count);
  if (std::cmp_equal(step, width)) return copyEach(count * width, 1);
  // A size that the compiler knows needs no call.
  if (width == 1) return copyEach(std::integral_constant<std::size_t, 1>{}, items);
  if (width == 2) return copyEach(std::integral_constant<std::size_t, 2>{}, items);
  width == 4 ? copyEach(std::integral_constant<std::size_t, 4>{}, items) : copyEach(width, items);
}

void transpose(Bytes tables, std::size_t rows, std::size_t columns, std::size_t width, Room to) {
  requireBytes(tables.size(), 0, to.size());
  for (std::size_t first = 0; first < to.size(); first += rows * columns * width) {
    for (std::size_t row = 0; row < rows; ++row) {
      scatter(&tables[first + row * columns * width], columns, width, &to[first + row * width],
              static_cast<std::ptrdiff_t>(rows * width));
    }
  }
}

std::span<ByteBuffer::Allocation> ByteBuffer::spareBlocks() {
  // One for a packed file and one for its contents.
  thread_local std::array<Allocation, 2> spares;
  return spares;
}

ByteBuffer::ByteBuffer(std::size_t size) : size_(size) {
  if (size >= smallestSpare) {
    Allocation* best = nullptr;
    for (Allocation& spare : spareBlocks()) {
      if (spare.capacity >= size && (best == nullptr || spare.capacity < best->capacity)) best = &spare;
    }
    if (best != nullptr) {
      block_ = std::exchange(*best, {});
      return;
    }
  }
  std::optional<Reservation> room;
  if (size >= smallestSpare) room.emplace(size, "a copy of the file");
  block_ = {std::make_unique_for_overwrite<char[]>(size), size};
  askForHugePages(block_.memory.get(), size);
}

ByteBuffer::~ByteBuffer() {
  if (!block_.memory || block_.capacity < smallestSpare || block_.capacity > largestSpare) return;
  const std::span<Allocation> spares = spareBlocks();
  Allocation& smallest = *std::ranges::min_element(spares, {}, &Allocation::capacity);
  if (smallest.capacity < block_.capacity) smallest = std::move(block_);
}

}  // namespace voxql::io
