#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/bytes.hpp"

namespace voxql::io {

/// A series or a segment that can be chosen after a path's "#".
struct MenuEntry {
  bool matches(Bytes choice) const;

  std::optional<double> number;
  std::string name;
  std::string uid;
  /// What else helps a person to choose.
  std::string remark;
};

/// The index of the one entry that `choice` matches. Any other outcome is refused with a list of the entries.
std::size_t chooseFrom(const std::vector<MenuEntry>& entries, Bytes choice, Bytes plural);

}  // namespace voxql::io
