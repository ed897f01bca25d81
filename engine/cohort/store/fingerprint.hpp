#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "voxql/image.hpp"

struct evp_md_ctx_st;

namespace voxql::cohort {

class Sha256 {
 public:
  Sha256();

  Sha256& add(std::string_view bytes);
  /// Behind its length, so that no two lists of fields give the same bytes.
  Sha256& addField(std::string_view bytes);
  /// Ends the hash.
  std::string hex();

 private:
  std::unique_ptr<evp_md_ctx_st, void (*)(evp_md_ctx_st*)> context_;
};

std::string sha256(std::string_view bytes);

struct Fingerprint {
  /// Of a file's bytes, or of the names and bytes of a folder's files. Empty if they cannot be read.
  std::string sha256;
  /// Whether the image may depend on more than those bytes, as a header does on the file of voxels beside it.
  /// Only contentHash() then tells whether it has changed.
  bool partial = true;
};

Fingerprint fingerprint(const std::filesystem::path& path);

/// Of the grid, the type and the voxels.
std::string contentHash(const Image& image);

}  // namespace voxql::cohort
