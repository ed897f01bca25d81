#include "device/programs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <thread>
#include <utility>

#include "core/invariant.hpp"
#include "core/system/address_space.hpp"
#include "core/tasks.hpp"
#include "device/binary_cache.hpp"
#include "device/discovery.hpp"
#include "voxql/error.hpp"

namespace voxql {
namespace {

/// Of address space. PoCL's compiler takes 120 MiB and keeps it, and PoCL measures a binary in a block of 256 MiB.
constexpr std::uint64_t firstCompileBytes = 416 << 20, compileBytes = 304 << 20, loadBytes = 8 << 20;

}  // namespace

Programs::Programs(cl::Context context, const FoundDevice& device, std::string options, EmbeddedFiles extraFiles)
    : context_(std::move(context)),
      device_(device.handle),
      identity_(fmt::format("{}\n{}\n{}\n{}", device.info.platform,
                            cl::Platform(device_.getInfo<CL_DEVICE_PLATFORM>()).getInfo<CL_PLATFORM_VERSION>(),
                            device.info.name, device.info.driver)),
      options_(std::move(options)),
      extraFiles_(extraFiles),
      isPocl_(device.info.platform.starts_with("Portable Computing")) {}

std::string Programs::withIncludes(std::string_view file, const Kernel& kernel, std::set<std::string>& included) const {
  if (!included.emplace(file).second) return {};
  std::optional<std::string_view> rest = file == "generated" ? kernel.generated : findEmbedded(extraFiles_, file);
  if (!rest) rest = findEmbedded(kernelFiles(), file);
  if (!rest) throw InternalError(fmt::format("there is a kernel file {}", file));
  constexpr std::string_view directive = "#include \"";
  std::string source;
  for (std::size_t at = 0; (at = rest->find(directive)) != std::string_view::npos;) {
    const std::size_t name = at + directive.size(), quote = rest->find('"', name);
    source.append(rest->substr(0, at)).append(withIncludes(rest->substr(name, quote - name), kernel, included));
    rest->remove_prefix(quote + 1);
  }
  return source.append(*rest);
}

Programs::Compilation& Programs::entryFor(const Kernel& kernel) {
  lookup_.assign(kernel.file).append("\n").append(std::to_string(kernel.group)).append(kernel.defines);
  lookup_.append("\n").append(kernel.generated);
  if (const auto found = entries_.find(lookup_); found != entries_.end()) return found->second;
  std::set<std::string> included;
  const std::string common = withIncludes("lib/common.cl", kernel, included);
  Compilation entry{common + withIncludes(std::string(kernel.file) + ".cl", kernel, included),
                    fmt::format("{} -DGROUP={} {}", options_, kernel.group, kernel.defines)};
  return entries_.emplace(lookup_, std::move(entry)).first->second;
}

bool Programs::buildFromCache(Compilation& entry, const std::string& key) const {
  const std::optional<std::string> binary = findBinary(key);
  if (!binary) return false;
  if (isPocl_) requireRoomForPocl(false);
  const Reservation room(loadBytes, "loading a kernel");
  cl_int status = CL_SUCCESS;
  cl::Program program(context_, {device_}, {{binary->begin(), binary->end()}}, nullptr, &status);
  if (status != CL_SUCCESS || program.build({device_}, entry.options.c_str()) != CL_SUCCESS) return false;
  entry.program = std::move(program);
  return true;
}

void Programs::build(Compilation& entry) {
  const std::string key = fmt::format("{}\n{}\n{}", identity_, entry.options, entry.source);
  if (buildFromCache(entry, key)) return;
  if (isPocl_) requireRoomForPocl(true);
  const Reservation room(compiled_ == 0 ? firstCompileBytes : compileBytes, "compiling a kernel");
  auto program = created<cl::Program>("create a program", context_, entry.source, false);
  if (const cl_int status = program.build({device_}, entry.options.c_str()); status != CL_SUCCESS) {
    throw Error(fmt::format("the OpenCL driver could not build a kernel (error {})", status), {},
                program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device_));
  }
  ++compiled_;
  const auto binaries = program.getInfo<CL_PROGRAM_BINARIES>();
  if (!binaries.empty() && !binaries[0].empty()) {
    storeBinary(key, {reinterpret_cast<const char*>(binaries[0].data()), binaries[0].size()});
  }
  entry.program = std::move(program);
}

cl::Kernel& Programs::get(const Kernel& kernel) {
  Compilation& entry = entryFor(kernel);
  if (const auto found = entry.kernels.find(kernel.name); found != entry.kernels.end()) return found->second;
  if (entry.program() == nullptr) buildAll(std::array{&entry}, [] {});
  const std::string name(kernel.name);
  return entry.kernels[name] = created<cl::Kernel>("create the kernel " + name, entry.program, name.c_str());
}

void Programs::expect(const Kernel& kernel) {
  Compilation& entry = entryFor(kernel);
  if (entry.program() == nullptr && std::ranges::find(expected_, &entry) == expected_.end())
    expected_.push_back(&entry);
}

void Programs::buildExpected(const std::function<void()>& between) { buildAll(std::exchange(expected_, {}), between); }

void Programs::buildAll(std::span<Compilation* const> work, const std::function<void()>& between) {
  if (work.empty()) return;
  const std::uint64_t compiledBefore = compiled_;
  const std::uint64_t affordable = 1 + addressSpaceLeft().value_or(UINT64_MAX) / (4 * firstCompileBytes);
  const auto buildOne = [&, caller = std::this_thread::get_id()](std::size_t index) {
    if (work[index]->program() == nullptr) build(*work[index]);
    if (std::this_thread::get_id() == caller) between();
  };
  // Oclgrind's compiler is not thread-safe.
  const std::size_t mostThreads = isOclgrind(device_) ? 1 : 8;
  forEachInParallel(work.size(), buildOne, std::min<std::size_t>({affordable, threadCount(), mostThreads}));
  if (compiled_ > compiledBefore) trimKernelCaches();
}

}  // namespace voxql
