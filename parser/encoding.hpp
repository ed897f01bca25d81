#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace voxql::parser {

/// A file's bytes as UTF-8 with no byte-order mark and with "\n" after each line. It reads UTF-8, UTF-16 and UTF-32,
/// and takes a line that is not UTF-8 for Windows-1252. Gives nothing for bytes that are not text.
std::optional<std::string> decodeSource(std::string_view bytes);

/// The bytes from which decodeSource() may have made `utf8`, to find a file whose name is not UTF-8.
std::optional<std::string> legacyBytes(std::string_view utf8);

}  // namespace voxql::parser
