#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "voxql/export.hpp"

namespace voxql {

/// ImgQL source, in any encoding that docs/language.md lists.
struct VOXQL_API Specification {
  std::string text;
  /// The file it came from, or empty. Imports and loads are also looked for beside it.
  std::filesystem::path path;

  /// Throws Error if the file cannot be read or is past the size limit.
  static Specification fromFile(const std::filesystem::path& path);
};

/// Gives the bytes of the file at a place where an import is looked for, or nothing if there is none. Throws Error.
using SourceReader = std::function<std::optional<std::string>(const std::filesystem::path&)>;

/// The SourceReader that reads from the disk.
VOXQL_API std::optional<std::string> readSource(const std::filesystem::path& path);

using TextMap = std::map<std::string, std::string>;

struct Parameters {
  /// As `--set`: replaces $KEY and ${KEY} inside strings.
  TextMap settings;
  /// As `--let`: overrides a top-level `let name = <literal>`.
  TextMap lets;
  /// Where relative `save` paths go; the working directory if empty.
  std::filesystem::path saveFolder;
};

}  // namespace voxql
