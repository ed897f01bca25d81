#include "device/kernel_source.hpp"

#include <set>
#include <stdexcept>

namespace voxql {
namespace {

struct Assembly {
  std::string_view generated;
  EmbeddedFiles extra;
  std::set<std::string, std::less<>> included;
  std::string source;

  std::string_view textOf(std::string_view name) const {
    if (name == "generated") return generated;
    if (const auto text = findEmbedded(extra, name)) return *text;
    if (const auto text = findEmbedded(kernelFiles(), name)) return *text;
    throw std::logic_error("there is no kernel file " + std::string(name));
  }

  void include(std::string_view name) {
    if (!included.emplace(name).second) return;
    constexpr std::string_view directive = "#include \"";
    std::string_view rest = textOf(name);
    for (std::size_t at = rest.find(directive); at != std::string_view::npos; at = rest.find(directive)) {
      source += rest.substr(0, at);
      rest.remove_prefix(at + directive.size());
      const std::size_t quote = rest.find('"');
      include(rest.substr(0, quote));
      rest.remove_prefix(quote + 1);
    }
    source += rest;
  }
};

}  // namespace

std::string assembleSource(const Kernel& kernel, EmbeddedFiles extra) {
  Assembly assembly{kernel.generated, extra};
  assembly.include("lib/common.cl");
  assembly.include(std::string(kernel.file) + ".cl");
  return std::move(assembly.source);
}

}  // namespace voxql
