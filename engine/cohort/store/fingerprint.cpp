#include "cohort/store/fingerprint.hpp"

#include <fmt/ranges.h>
#include <openssl/evp.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <set>

#include "core/text.hpp"
#include "voxql/error.hpp"

namespace voxql::cohort {
namespace {

void requireHashed(bool succeeded) {
  if (!succeeded) throw Error("OpenSSL cannot compute SHA-256");
}

bool isNamedAsPartOfImage(const std::filesystem::path& path) {
  std::filesystem::path name = lowerCase(path.filename().string());
  if (name.extension() == ".gz") name = name.stem();
  return std::ranges::count(std::array{".hdr", ".img", ".mhd", ".nhdr"}, name.extension()) > 0;
}

Fingerprint fileFingerprint(const std::filesystem::path& path) {
  constexpr std::size_t blockBytes = 256 << 10;
  // Formats are told by content, so any small file that is not compressed may be a header.
  constexpr std::size_t headerBytes = 64 << 10;
  std::ifstream file(path, std::ios::binary);
  std::string block(blockBytes, '\0');
  Sha256 hash;
  std::size_t size = 0;
  while (file) {
    file.read(block.data(), blockBytes);
    hash.add(std::string_view(block.data(), file.gcount()));
    size += file.gcount();
  }
  if (!file.eof() || file.bad()) return {};
  const bool mayBeHeader = size < headerBytes && !block.starts_with("\x1F\x8B") && !block.starts_with("\x89PNG");
  return {hash.hex(), mayBeHeader || isNamedAsPartOfImage(path)};
}

Fingerprint folderFingerprint(const std::filesystem::path& folder) try {
  std::set<std::filesystem::path> files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file()) files.insert(entry.path());
  }
  Sha256 hash;
  for (const auto& file : files) {
    hash.addField(file.lexically_relative(folder).string()).addField(fileFingerprint(file).sha256);
  }
  return {hash.hex(), false};
} catch (const std::filesystem::filesystem_error&) {
  return {};
}

template <typename Numbers>
std::string_view bytesOfArray(const Numbers& numbers) {
  return {reinterpret_cast<const char*>(numbers.data()), sizeof numbers};
}

}  // namespace

Sha256::Sha256() : context_(EVP_MD_CTX_new(), EVP_MD_CTX_free) {
  requireHashed(context_ && EVP_DigestInit_ex(context_.get(), EVP_sha256(), nullptr) == 1);
}

Sha256& Sha256::add(std::string_view bytes) {
  requireHashed(EVP_DigestUpdate(context_.get(), bytes.data(), bytes.size()) == 1);
  return *this;
}

Sha256& Sha256::addField(std::string_view bytes) { return add(std::to_string(bytes.size()) + ":").add(bytes); }

std::string Sha256::hex() {
  std::array<unsigned char, 32> digest{};
  requireHashed(EVP_DigestFinal_ex(context_.get(), digest.data(), nullptr) == 1);
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

std::string sha256(std::string_view bytes) { return Sha256().add(bytes).hex(); }

Fingerprint fingerprint(const std::filesystem::path& path) {
  std::error_code ignored;
  const std::filesystem::file_status status = std::filesystem::status(path, ignored);
  if (std::filesystem::is_directory(status)) return folderFingerprint(path);
  return std::filesystem::is_regular_file(status) ? fileFingerprint(path) : Fingerprint{};
}

std::string contentHash(const Image& image) {
  const Grid& grid = image.grid();
  Sha256 hash;
  hash.addField(fmt::format("{} {} {}", grid.dimension, static_cast<int>(image.type()), image.channels()));
  hash.add(bytesOfArray(grid.size)).add(bytesOfArray(grid.spacing));
  hash.add(bytesOfArray(grid.origin)).add(bytesOfArray(grid.direction));
  return hash.add({reinterpret_cast<const char*>(image.data()), image.byteCount()}).hex();
}

}  // namespace voxql::cohort
