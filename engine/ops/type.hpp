#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace voxql {

enum class ValueKind : std::uint8_t {
  number,
  boolean,
  string,
  mask,
  image,
  labels,
  model,
  row,
  /// Lists, by their items. One of label maps counts as one of images.
  numbers,
  bools,
  masks,
  images,
  list,
  /// `[]`, and its item. They fit any use.
  emptyList,
  nothing,
  /// What operators pass on among themselves.
  labelling,
  range,
  tally,
  members,
};

/// As signatures, messages and docs call them.
constexpr std::array<std::string_view, 19> kindNames{
    "number", "bool",   "string", "mask",       "image",   "labels",    "model", "row",   "numbers", "bools",
    "masks",  "images", "list",   "empty list", "nothing", "labelling", "range", "tally", "members"};

constexpr std::string_view nameOf(ValueKind kind) { return kindNames.at(static_cast<std::size_t>(kind)); }
constexpr bool isScalar(ValueKind kind) { return kind <= ValueKind::string; }
constexpr bool holdsVoxels(ValueKind kind) { return kind >= ValueKind::mask && kind <= ValueKind::model; }
constexpr bool isList(ValueKind kind) { return kind >= ValueKind::numbers && kind <= ValueKind::emptyList; }
constexpr bool liesOnGrid(ValueKind kind) { return holdsVoxels(kind) || kind >= ValueKind::labelling; }
/// Whether it has a value of several bits for each voxel.
constexpr bool isValued(ValueKind kind) { return kind == ValueKind::image || kind == ValueKind::labels; }

/// How a number image is held, which behaves as float32 all the same. The last is for label maps alone.
enum class Storage : std::uint8_t { uint8, int16, uint16, float32, uint32 };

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
