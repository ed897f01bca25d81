#include "core/system/drivers.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <fstream>

namespace voxql {
namespace {

/// Empty for the program itself.
std::filesystem::path libraryHolding(const void* address) {
  Dl_info place{};
  const std::filesystem::path file = ::dladdr(address, &place) != 0 ? place.dli_fname : "";
  return file.filename().string().find(".so") == std::string::npos ? "" : file.lexically_normal();
}

/// That of PREFIX/bin/voxql, or of PREFIX/lib/python3.N/site-packages/voxql/_core.so. Any other folder above voxql may
/// be a stranger's.
std::filesystem::path ownPrefix() {
  std::error_code ignored;
  const std::filesystem::path module = libraryHolding(reinterpret_cast<const void*>(&ownPrefix));
  const std::filesystem::path folder =
      (module.empty() ? std::filesystem::read_symlink("/proc/self/exe", ignored) : module).parent_path();
  if (module.empty()) return folder.filename() == "bin" ? folder.parent_path() : "";
  const std::filesystem::path packages = folder.parent_path();
  return packages.string().ends_with("-packages") ? packages.parent_path().parent_path().parent_path() : "";
}

}  // namespace

std::set<std::string> driverLibraries(const void* loaderFunction) {
  std::set<std::string> libraries;
  std::error_code ignored;
  const std::filesystem::path loaderPrefix = libraryHolding(loaderFunction).parent_path().parent_path();
  for (const std::filesystem::path& prefix : {std::filesystem::path("/"), "/" / loaderPrefix}) {
    for (const auto& entry : std::filesystem::directory_iterator(prefix / "etc/OpenCL/vendors", ignored)) {
      std::string library;
      if (entry.path().extension() == ".icd" && std::getline(std::ifstream(entry.path()) >> std::ws, library))
        libraries.insert(library);
    }
  }
  const auto addUnlessKnown = [&libraries](const std::filesystem::path& library) {
    const auto isSame = [&](const std::filesystem::path& known) { return known.filename() == library.filename(); };
    if (std::ranges::none_of(libraries, isSame)) libraries.insert(library);
  };
  for (const char* name : {"libnvidia-opencl.so.1", "libamdocl64.so"}) addUnlessKnown(name);
  const std::filesystem::path prefix = ownPrefix(), intel = prefix / "lib/libintelocl.so";
  if (!prefix.empty() && std::filesystem::exists(intel, ignored)) addUnlessKnown(intel);
  return libraries;
}

}  // namespace voxql
