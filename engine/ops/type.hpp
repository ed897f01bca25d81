#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace voxql {

/// The last two are for operators to share; ImgQL cannot name them.
enum class ValueKind : std::uint8_t { number, boolean, string, mask, image, model, list, labelling, range };

/// As signatures, messages and docs call them.
constexpr std::array<std::string_view, 9> kindNames{"number", "bool", "string",    "mask", "image",
                                                    "model",  "list", "labelling", "range"};

constexpr std::string_view nameOf(ValueKind kind) { return kindNames.at(static_cast<std::size_t>(kind)); }
constexpr bool isScalar(ValueKind kind) { return kind == ValueKind::number || kind == ValueKind::boolean; }
constexpr bool holdsVoxels(ValueKind kind) {
  return kind == ValueKind::mask || kind == ValueKind::image || kind == ValueKind::model;
}

/// How a number image is held. It behaves as float32 all the same.
enum class Storage : std::uint8_t { uint8, int16, uint16, float32 };

/// An index into a plan's grids.
using GridId = std::uint32_t;

/// The language knows a value's kind. The rest waits for the inputs' headers, and for the pass "infer".
struct Type {
  ValueKind kind;
  Storage storage = Storage::float32;
  /// Where its voxels lie, or for a measurement, those that it measures.
  GridId grid = 0;

  bool operator==(const Type&) const = default;
};

}  // namespace voxql
