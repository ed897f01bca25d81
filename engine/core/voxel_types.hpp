#pragma once

#include <cstdint>

#include "voxql/image.hpp"

namespace voxql {

/// Calls `visit` with a zero of the C++ type that `type` stands for.
template <typename Visitor>
decltype(auto) withVoxelType(VoxelType type, Visitor&& visit) {
  switch (type) {
    case VoxelType::uint8: return visit(std::uint8_t{});
    case VoxelType::int8: return visit(std::int8_t{});
    case VoxelType::uint16: return visit(std::uint16_t{});
    case VoxelType::int16: return visit(std::int16_t{});
    case VoxelType::uint32: return visit(std::uint32_t{});
    case VoxelType::int32: return visit(std::int32_t{});
    case VoxelType::uint64: return visit(std::uint64_t{});
    case VoxelType::int64: return visit(std::int64_t{});
    case VoxelType::float32: return visit(float{});
    case VoxelType::float64: break;
  }
  return visit(double{});
}

}  // namespace voxql
