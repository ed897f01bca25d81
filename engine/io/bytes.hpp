#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <memory>
#include <span>
#include <string_view>

#include "io/fault.hpp"
#include "voxql/image.hpp"

namespace voxql::io {

using Bytes = std::string_view;
using Room = std::span<char>;

inline Bytes bytesOf(const Image& image) { return {reinterpret_cast<const char*>(image.data()), image.byteCount()}; }
inline Room roomOf(Image& image) { return {reinterpret_cast<char*>(image.data()), image.byteCount()}; }

/// Refuses a file of `size` bytes that should have `count` of them at `offset`.
inline void requireBytes(std::uint64_t size, std::uint64_t offset, std::uint64_t count) {
  if (offset > size || count > size - offset) {
    refuse("it is truncated: {} bytes are needed at offset {}, but it ends at {}", count, offset, size);
  }
}

inline Bytes slice(Bytes bytes, std::uint64_t offset, std::uint64_t count) {
  requireBytes(bytes.size(), offset, count);
  return bytes.substr(offset, count);
}

template <typename T>
T numberAt(Bytes bytes, std::uint64_t offset, std::endian order = std::endian::little) {
  std::array<char, sizeof(T)> stored{};
  slice(bytes, offset, sizeof(T)).copy(stored.data(), sizeof(T));
  if (order != std::endian::native) std::ranges::reverse(stored);
  return std::bit_cast<T>(stored);
}

/// Turns numbers of `width` bytes from `order` to the host's, or back.
void convertByteOrder(Room numbers, std::size_t width, std::endian order);

/// The `index`th of the numbers of 1 to 32 bits that are packed into `row`, high bit first.
std::uint32_t packedAt(Bytes row, std::size_t index, unsigned bits);

/// Copies `count` items of `width` bytes that lie side by side to places that are `step` bytes apart.
void scatter(const char* from, std::size_t count, std::size_t width, char* to, std::ptrdiff_t step);

/// Copies tables of items of `width` bytes, one after another, and makes their rows columns.
void transpose(Bytes tables, std::size_t rows, std::size_t columns, std::size_t width, Room to);

/// Uninitialised bytes. A thread reuses its last few, because fresh pages cost a cohort more than copying does.
class ByteBuffer {
 public:
  explicit ByteBuffer(std::size_t size = 0);
  ByteBuffer(ByteBuffer&&) noexcept = default;
  ByteBuffer& operator=(ByteBuffer&&) noexcept = default;
  ~ByteBuffer();

  Room room() { return {block_.memory.get(), size_}; }
  Bytes bytes() const { return {block_.memory.get(), size_}; }
  void shrink(std::size_t size) { size_ = std::min(size, size_); }

 private:
  struct Allocation {
    std::unique_ptr<char[]> memory;
    std::size_t capacity = 0;
  };
  static std::span<Allocation> spareBlocks();

  Allocation block_;
  std::size_t size_;
};

}  // namespace voxql::io
