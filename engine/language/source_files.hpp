#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "voxql/specification.hpp"

namespace voxql {

/// The file that `import "name"` means: in the working directory, else beside `importer`, with or without ".imgql".
std::optional<Specification> findImport(const std::string& name, const std::filesystem::path& importer,
                                        const SourceReader& read);

/// The file or folder that a `load` in `loader` means. If there is none, `name` as it stands.
std::filesystem::path findLoad(const std::string& name, const std::filesystem::path& loader);

/// The same text for every spelling of one path, whether or not the file exists.
std::string pathIdentity(const std::filesystem::path& path);

}  // namespace voxql
