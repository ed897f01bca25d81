#include "language/source_files.hpp"

#include <fmt/format.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>
#include <vector>

#include "core/encoding.hpp"
#include "core/limits.hpp"
#include "voxql/error.hpp"
#include "voxql/specification.hpp"

namespace voxql {
namespace {

std::vector<std::filesystem::path> placesToLook(const std::string& name, const std::filesystem::path& neighbour) {
  std::vector<std::filesystem::path> places;
  const auto lookFor = [&](const std::filesystem::path& path) {
    places.push_back(path);
    if (neighbour.has_parent_path() && path.is_relative()) places.push_back(neighbour.parent_path() / path);
  };
  if (name.empty()) return places;
  lookFor(name);
  if (const auto bytes = legacyBytes(name)) lookFor(*bytes);
  return places;
}

}  // namespace

Specification Specification::fromFile(const std::filesystem::path& path) {
  const auto unreadable = [&] {
    return Error("cannot read the specification: " + std::generic_category().message(errno), {path.string()});
  };
  const auto close = [](std::FILE* file) { std::fclose(file); };
  const std::unique_ptr<std::FILE, decltype(close)> file(std::fopen(path.c_str(), "rbe"), close);
  if (!file) throw unreadable();

  // In blocks, since a pipe has no size.
  Specification specification{{}, path};
  std::array<char, 8192> block{};
  while (const std::size_t count = std::fread(block.data(), 1, block.size(), file.get())) {
    if (specification.text.size() + count > limits::specificationBytes) {
      throw Error(fmt::format("the specification is past the limit of {} bytes", limits::specificationBytes),
                  {path.string()});
    }
    specification.text.append(block.data(), count);
  }
  if (std::ferror(file.get()) != 0) throw unreadable();
  return specification;
}

std::optional<std::string> readSource(const std::filesystem::path& path) {
  std::error_code ignored;
  return is_regular_file(path, ignored) ? std::optional(Specification::fromFile(path).text) : std::nullopt;
}

std::optional<Specification> findImport(const std::string& name, const std::filesystem::path& importer,
                                        const SourceReader& read) {
  for (std::filesystem::path& place : placesToLook(name, importer)) {
    std::optional<std::string> text = read(place);
    if (!text) text = read(place += ".imgql");
    if (text) return Specification{std::move(*text), place};
  }
  return std::nullopt;
}

std::filesystem::path findLoad(const std::string& name, const std::filesystem::path& loader) {
  std::error_code ignored;
  for (const std::filesystem::path& place : placesToLook(name, loader)) {
    if (exists(place, ignored)) return place;
  }
  return name;
}

std::string pathIdentity(const std::filesystem::path& path) {
  std::error_code failure;
  const std::filesystem::path whole = absolute(path, failure);
  if (failure) return path.lexically_normal();
  const std::filesystem::path resolved = weakly_canonical(whole, failure);
  return failure ? whole.lexically_normal() : resolved;
}

}  // namespace voxql
