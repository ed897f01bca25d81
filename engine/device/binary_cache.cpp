#include "device/binary_cache.hpp"

#include <fmt/format.h>
#include <libdeflate.h>

#include "core/atomic_file.hpp"
#include "core/limits.hpp"
#include "core/system/process.hpp"
#include "voxql/error.hpp"

namespace voxql {
namespace {

std::string headerOf(std::string_view key) { return fmt::format("voxql program 1\n{}\n{}\n", key.size(), key); }

std::string checksumOf(std::string_view binary) {
  return fmt::format("{:08x}", libdeflate_crc32(0, binary.data(), binary.size()));
}

std::filesystem::path pathOfBinary(std::string_view key) {
  return userCacheFolder() / fmt::format("{:016x}.bin", std::hash<std::string_view>()(key));
}

}  // namespace

std::filesystem::path userCacheFolder(std::string_view name) {
  const std::filesystem::path cache = environment("XDG_CACHE_HOME"), home = environment("HOME");
  return !cache.empty() ? cache / name : !home.empty() ? home / ".cache" / name : "";
}

std::optional<std::string> findBinary(std::string_view key) {
  if (userCacheFolder().empty()) return std::nullopt;
  const std::filesystem::path path = pathOfBinary(key);
  const std::string header = headerOf(key), entry = readFile(path, limits::kernelCacheBytes).value_or("");
  std::string binary = entry.substr(std::min(header.size() + checksumOf("").size(), entry.size()));
  if (binary.empty() || !entry.starts_with(header + checksumOf(binary))) return std::nullopt;
  std::error_code missing;
  std::filesystem::last_write_time(path, std::filesystem::file_time_type::clock::now(), missing);
  return binary;
}

void storeBinary(std::string_view key, std::string_view binary) try {
  if (userCacheFolder().empty()) return;
  writeFileAtomically(pathOfBinary(key), headerOf(key) + checksumOf(binary) + std::string(binary));
} catch (const Error&) {
  // The next run builds the program again.
}

}  // namespace voxql
