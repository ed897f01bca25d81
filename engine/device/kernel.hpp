#pragma once

#include <array>
#include <cstring>
#include <string>
#include <string_view>
#include <type_traits>

#include "device/buffer.hpp"

namespace voxql {

/// A kernel in a file of kernels/.
struct Kernel {
  /// Without ".cl".
  std::string_view file;
  std::string_view name;
  /// Such as "-DVOXEL=short -DLEAST". Never a size or a number from the specification.
  std::string defines;
  /// Stands where the file says `#include "generated"`.
  std::string_view generated;
  /// Work-items in a group; 0 for the device's usual number.
  std::size_t group = 0;

  Kernel named(std::string_view other) const { return {file, other, defines, generated, group}; }
};

/// As an argument, local memory of this size.
struct LocalMemory {
  std::size_t bytes;
};

/// A buffer, local memory, or a small value whose C++ type has the layout of the kernel's.
struct Argument {
  Argument(const Buffer& buffer) : Argument(std::array{buffer.memory()}) { bufferBytes = buffer.bytes(); }
  Argument(LocalMemory local) : size(local.bytes), isLocal(true) {}
  template <typename T>
  requires(std::is_trivially_copyable_v<T> && !std::is_same_v<T, bool> && !std::is_pointer_v<T>)
      Argument(const T& plain)
      : size(sizeof(T)) {
    static_assert(sizeof(T) <= sizeof(value));
    std::memcpy(value.data(), &plain, sizeof(T));
  }

  alignas(8) std::array<std::byte, 48> value{};
  std::size_t size = 0, bufferBytes = 0;
  bool isLocal = false;
};

}  // namespace voxql
