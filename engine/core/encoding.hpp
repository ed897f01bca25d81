#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace voxql {

/// A name or a line as UTF-8: itself if it is that, and else read as Windows-1252.
std::string readable(std::string_view bytes);

/// The bytes that readable() would turn into `utf8`, to find a file whose name is not UTF-8.
std::optional<std::string> legacyBytes(std::string_view utf8);

/// A file in an encoding that docs/language.md lists, as UTF-8 with no byte-order mark and "\n" between lines.
/// Gives nothing for bytes that are not text.
std::optional<std::string> decodeText(std::string_view bytes);

}  // namespace voxql
