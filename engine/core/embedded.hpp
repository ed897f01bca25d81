#pragma once

#include <optional>
#include <span>
#include <string_view>

namespace voxql {

/// A file that voxql_embed() in cmake/layers.cmake built into the program.
struct EmbeddedFile {
  std::string_view name;
  std::string_view text;
};

using EmbeddedFiles = std::span<const EmbeddedFile>;

inline std::optional<std::string_view> findEmbedded(EmbeddedFiles files, std::string_view name) {
  for (const EmbeddedFile& file : files) {
    if (file.name == name) return file.text;
  }
  return std::nullopt;
}

}  // namespace voxql
