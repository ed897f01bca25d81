#include "device/programs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <deque>
#include <sstream>
#include <utility>

#include "core/invariant.hpp"
#include "core/system/address_space.hpp"
#include "core/system/child.hpp"
#include "device/binary_cache.hpp"
#include "device/bundling.hpp"
#include "device/discovery.hpp"
#include "device/helpers.hpp"
#include "voxql/error.hpp"

namespace voxql {
namespace {

/// Of address space. PoCL measures a binary in a block of 256 MiB, and its compiler keeps what it first took: up to
/// 170 MiB in version 3, and 320 MiB in version 7.
constexpr std::uint64_t firstCompileBytes = 608 << 20, firstCompileBytesForPocl3 = 480 << 20;
constexpr std::uint64_t compileBytes = 304 << 20, loadBytes = 8 << 20;
/// A program is loaded whole, and a run can be stopped only between two. PoCL takes four times as long as NVIDIA's
/// driver for a kernel. Neither gains from threads, since each compiler takes turns with itself.
constexpr std::size_t mostKernelsInProgram = 32, mostKernelsForPocl = 12;
/// Fewer take less time than starting a compiler does.
constexpr std::size_t leastKernelsForHelper = 5;

std::string hashOf(std::string_view text) { return fmt::format("{:016x}", std::hash<std::string_view>()(text)); }

std::string keyOfProgram(std::string_view source) { return "program " + hashOf(source); }

/// "-DA=1 -DB" as the lines that define A and B.
std::string asDirectives(const std::string& defines) {
  std::istringstream options(defines);
  std::string lines;
  for (std::string option; options >> option;) {
    const std::size_t sign = option.find('=');
    lines += fmt::format("#define {} {}\n", option.substr(0, sign).substr(2),
                         sign == std::string::npos ? "1" : option.substr(sign + 1));
  }
  return lines;
}

}  // namespace

cl::Program compileAndStore(const cl::Context& context, const cl::Device& device, const std::string& options,
                            const std::string& source) {
  auto program = created<cl::Program>("create a program", context, source, false);
  if (const cl_int status = program.build({device}, options.c_str()); status != CL_SUCCESS) {
    throw Error(fmt::format("the OpenCL driver could not build a kernel (error {})", status), {},
                program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device));
  }
  const auto binaries = program.getInfo<CL_PROGRAM_BINARIES>();
  if (!binaries.empty() && !binaries[0].empty()) {
    storeBinary(keyOfProgram(source), {reinterpret_cast<const char*>(binaries[0].data()), binaries[0].size()});
  }
  return program;
}

Programs::Programs(cl::Context context, const FoundDevice& device, std::string options, EmbeddedFiles extraFiles)
    : context_(std::move(context)),
      device_(device.handle),
      deviceIndex_(device.info.index),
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

Programs::Entry& Programs::entryFor(const Kernel& kernel) {
  lookup_.assign(kernel.file).append(" ").append(kernel.name).append(" ").append(std::to_string(kernel.group));
  lookup_.append(kernel.defines).append("\n").append(kernel.generated);
  if (const auto found = entries_.find(lookup_); found != entries_.end()) return found->second;
  std::set<std::string> included;
  Entry entry{asDirectives(fmt::format("-DGROUP={} {}", kernel.group, kernel.defines)), std::string(kernel.name)};
  entry.source += withIncludes("lib/common.cl", kernel, included);
  entry.source += withIncludes(std::string(kernel.file) + ".cl", kernel, included);
  entry.key = fmt::format("{}\n{}\n{}\n{}", identity_, options_, entry.name, entry.source);
  entry.suffix = "_" + hashOf(entry.key);
  return entries_.emplace(lookup_, std::move(entry)).first->second;
}

const std::string& Programs::programKeyOf(Entry& entry) {
  if (!entry.programKey) entry.programKey = findBinary(entry.key).value_or("");
  return *entry.programKey;
}

bool Programs::isAtHand(const Kernel& kernel) {
  Entry& entry = entryFor(kernel);
  return entry.kernel() != nullptr || std::ranges::count(expected_, &entry) > 0 || !programKeyOf(entry).empty();
}

cl::Program Programs::load(const std::string& programKey) const {
  const std::optional<std::string> binary = findBinary(programKey);
  if (!binary) return {};
  if (isPocl_) requireRoomForPocl(false);
  const Reservation room(loadBytes, "loading a kernel");
  cl_int status = CL_SUCCESS;
  const cl::Program program(context_, {device_}, {{binary->begin(), binary->end()}}, nullptr, &status);
  return status == CL_SUCCESS && program.build({device_}, options_.c_str()) == CL_SUCCESS ? program : cl::Program();
}

cl::Program Programs::compile(const std::string& source) const {
  if (isPocl_) requireRoomForPocl(true);
  const bool isPocl3 = isPocl_ && device_.getInfo<CL_DRIVER_VERSION>().starts_with("3.");
  const std::uint64_t firstBytes = isPocl3 ? firstCompileBytesForPocl3 : firstCompileBytes;
  const Reservation room(compiled_ == 0 ? firstBytes : compileBytes, "compiling a kernel");
  return compileAndStore(context_, device_, options_, source);
}

void Programs::compileAtOnce(std::span<const Entries> programs, const std::function<void()>& between) {
  std::vector<std::string> sources;
  std::deque<ChildProcess> helpers;
  for (const Entries& entries : programs) {
    std::string& source = sources.emplace_back();
    for (const Entry* entry : entries) source += isolateKernel(entry->source, entry->name, entry->suffix);
    if (sources.size() > 1) helpers.emplace_back(helperArguments(deviceIndex_, options_), source);
  }
  for (std::size_t at = 0; at < programs.size(); ++at) {
    const std::string programKey = keyOfProgram(sources[at]);
    cl::Program program;
    if (at > 0) {
      helpers[at - 1].wait();
      program = load(programKey);
    }
    if (program() == nullptr) program = compile(sources[at]);
    ++compiled_;
    for (Entry* entry : programs[at]) {
      storeBinary(entry->key, programKey);
      entry->kernel =
          created<cl::Kernel>("create the kernel " + entry->name, program, (entry->name + entry->suffix).c_str());
    }
    between();
  }
}

Programs::Built Programs::get(const Kernel& kernel) {
  Entry& entry = entryFor(kernel);
  if (entry.kernel() == nullptr) buildAll({&entry}, [] {});
  if (entry.greatestGroup == 0) entry.greatestGroup = greatestGroupOf(entry.kernel, device_);
  if (entry.greatestGroup >= kernel.group) return {entry.kernel, kernel.group};
  if (entry.greatestGroup < Capabilities::leastWideGroup) {
    throw Error(
        fmt::format("the device runs {} in groups of only {} work-items, and {} are needed; choose another "
                    "with --device",
                    kernel.name, entry.greatestGroup, Capabilities::leastWideGroup));
  }
  Kernel narrower = kernel;
  narrower.group = std::bit_floor(entry.greatestGroup);
  return get(narrower);
}

void Programs::expect(const Kernel& kernel) {
  Entry& entry = entryFor(kernel);
  if (entry.kernel() == nullptr && std::ranges::find(expected_, &entry) == expected_.end()) expected_.push_back(&entry);
}

void Programs::buildExpected(const std::function<void()>& between) { buildAll(std::exchange(expected_, {}), between); }

void Programs::buildAll(Entries work, const std::function<void()>& between) {
  if (work.empty()) return;
  std::erase_if(loaded_, [](const auto& program) { return program.second() == nullptr; });
  std::erase_if(work, [this](Entry* entry) {
    if (entry->kernel() == nullptr && !programKeyOf(*entry).empty()) {
      const auto [place, isNew] = loaded_.try_emplace(programKeyOf(*entry));
      if (isNew) place->second = load(place->first);
      if (place->second() != nullptr) entry->kernel = cl::Kernel(place->second, (entry->name + entry->suffix).c_str());
    }
    return entry->kernel() != nullptr;
  });
  if (work.empty()) return;

  const std::size_t atOnce =
      isPocl_ ? std::clamp<std::size_t>(work.size() / leastKernelsForHelper, 1, compilerCount()) : 1;
  const std::size_t turns = (work.size() - 1) / (atOnce * (isPocl_ ? mostKernelsForPocl : mostKernelsInProgram)) + 1;
  // Large kernels come in families, so dealing them out evens the programs.
  std::vector<Entries> programs(turns * atOnce);
  for (std::size_t at = 0; at < work.size(); ++at) programs[at % programs.size()].push_back(work[at]);
  for (std::size_t turn = 0; turn < turns; ++turn) compileAtOnce({&programs[turn * atOnce], atOnce}, between);
  trimKernelCaches();
}

}  // namespace voxql
