#pragma once

#include <doctest/doctest.h>

#include <cmath>
#include <sstream>

#include "core/voxel_types.hpp"
#include "samples/samples.hpp"
#include "support/scratch.hpp"
#include "voxql/error.hpp"
#include "voxql/files.hpp"

namespace voxql::test {

inline Values valuesOf(const Image& image) {
  return withVoxelType(image.type(),
                       [&]<typename T>(T) { return Values(image.voxels<T>().begin(), image.voxels<T>().end()); });
}

inline Image imageOf(const Values& values, const Grid& grid, VoxelType type) {
  Image image(grid, type, static_cast<int>(values.size() / grid.voxelCount()));
  stored(values, type, std::endian::native).copy(reinterpret_cast<char*>(image.data()), image.byteCount());
  return image;
}

template <typename Numbers>
bool near(const Numbers& got, const Numbers& wanted, double tolerance) {
  return std::ranges::equal(got, wanted, [&](double a, double b) { return std::abs(a - b) <= tolerance; });
}

inline void checkSameGeometry(const Grid& got, const Grid& wanted) {
  CHECK(got.dimension == wanted.dimension);
  CHECK(got.size == wanted.size);
  CHECK(near(got.spacing, wanted.spacing, 1e-6));
  CHECK(near(got.origin, wanted.origin, 1e-5));
  CHECK(near(got.direction, wanted.direction, 1e-6));
}

inline std::filesystem::path place(const Scratch& scratch, const Sample& sample) {
  for (const auto& [name, bytes] : sample.beside) scratch.write(name, bytes);
  return scratch.write(sample.name, sample.bytes);
}

inline std::string contentsOf(const std::filesystem::path& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

/// The message of the Error that `action` throws; empty if it throws none.
template <typename Action>
std::string errorOf(Action action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return {};
}

inline void checkNamesFileAndCause(const std::string& message, const std::filesystem::path& path,
                                   const std::string& cause) {
  INFO("wanted \"", cause, "\" in \"", message, "\"");
  const std::size_t named = message.find(path.string());
  REQUIRE(named != std::string::npos);
  CHECK(message.find(cause, named + path.string().size()) != std::string::npos);
}

inline void checkRefused(const std::filesystem::path& path, const std::string& cause) {
  checkNamesFileAndCause(errorOf([&] { readImage(path); }), path, cause);
}

inline void checkOneWarning(const std::vector<std::string>& warnings, const std::filesystem::path& path,
                            const std::string& cause) {
  INFO("wanted a warning with \"", cause, "\"");
  REQUIRE(warnings.size() == 1);
  checkNamesFileAndCause(warnings.front(), path, cause);
}

}  // namespace voxql::test
