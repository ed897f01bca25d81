#include "device/programs.hpp"

#include <fmt/core.h>
#include <sys/resource.h>

#include <algorithm>
#include <future>
#include <thread>
#include <utility>

#include "device/kernel_source.hpp"

namespace voxql {
namespace {

/// PoCL's compiler writes its headers to a file of about 1 MB, and ends the process if it cannot.
void requireRoomForCompiler(std::string_view identity) {
  constexpr rlim_t needed = 1'000'000;
  rlimit limit{};
  if (!identity.starts_with("Portable Computing") || getrlimit(RLIMIT_FSIZE, &limit) != 0) return;
  if (limit.rlim_cur >= needed) return;
  throw Error(fmt::format("PoCL cannot compile kernels: its files are too large for the file size limit of {} bytes",
                          limit.rlim_cur));
}

}  // namespace

Programs::Programs(cl::Context context, const FoundDevice& device, std::string options, EmbeddedFiles extraFiles)
    : context_(std::move(context)),
      device_(device.handle),
      identity_(fmt::format("{}\n{}\n{}\n{}", device.info.platform,
                            cl::Platform(device_.getInfo<CL_DEVICE_PLATFORM>()).getInfo<CL_PLATFORM_VERSION>(),
                            device.info.name, device.info.driver)),
      options_(std::move(options)),
      extraFiles_(extraFiles),
      // Oclgrind's compiler is not thread-safe.
      mostThreads_(isOclgrind(device_) ? 1 : 8),
      cache_(userCacheFolder().empty() ? "" : userCacheFolder() / "voxql") {}

Programs::Entry& Programs::entryFor(const Kernel& kernel) {
  lookup_.assign(kernel.file).append("\n").append(std::to_string(kernel.group)).append(kernel.defines);
  lookup_.append("\n").append(kernel.generated);
  if (const auto found = entries_.find(lookup_); found != entries_.end()) return found->second;
  Entry entry{assembleSource(kernel, extraFiles_),
              fmt::format("{} -DGROUP={} {}", options_, kernel.group, kernel.defines)};
  return entries_.emplace(lookup_, std::move(entry)).first->second;
}

bool Programs::buildFromCache(Entry& entry, const std::string& key) const {
  const std::optional<std::string> binary = cache_.find(key);
  if (!binary) return false;
  cl_int status = CL_SUCCESS;
  cl::Program program(context_, {device_}, {{binary->begin(), binary->end()}}, nullptr, &status);
  if (status != CL_SUCCESS || program.build({device_}, entry.options.c_str()) != CL_SUCCESS) return false;
  entry.program = std::move(program);
  return true;
}

void Programs::build(Entry& entry) {
  const std::string key = fmt::format("{}\n{}\n{}", identity_, entry.options, entry.source);
  if (buildFromCache(entry, key)) return;
  requireRoomForCompiler(identity_);
  cl_int status = CL_SUCCESS;
  cl::Program program(context_, entry.source, false, &status);
  requireSuccess(status, "create a program");
  status = program.build({device_}, entry.options.c_str());
  if (status != CL_SUCCESS) {
    throw Error(fmt::format("the OpenCL driver could not build a kernel (error {})", status), {},
                program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device_));
  }
  ++compiled_;
  const auto binaries = program.getInfo<CL_PROGRAM_BINARIES>();
  if (!binaries.empty() && !binaries[0].empty()) {
    cache_.store(key, {reinterpret_cast<const char*>(binaries[0].data()), binaries[0].size()});
  }
  entry.program = std::move(program);
}

cl::Kernel& Programs::get(const Kernel& kernel) {
  Entry& entry = entryFor(kernel);
  if (const auto found = entry.kernels.find(kernel.name); found != entry.kernels.end()) return found->second;
  if (entry.program() == nullptr) build(entry);
  const std::string name(kernel.name);
  cl_int status = CL_SUCCESS;
  cl::Kernel created(entry.program, name.c_str(), &status);
  requireSuccess(status, "create the kernel " + name);
  return entry.kernels.emplace(name, std::move(created)).first->second;
}

void Programs::expect(const Kernel& kernel) {
  Entry& entry = entryFor(kernel);
  if (entry.program() == nullptr && std::ranges::find(expected_, &entry) == expected_.end())
    expected_.push_back(&entry);
}

void Programs::buildExpected(const std::function<void()>& between) {
  const std::vector<Entry*> work = std::exchange(expected_, {});
  if (work.empty()) return;
  std::atomic<std::size_t> next = 0;
  const auto buildNext = [&] {
    const std::size_t index = next++;
    if (index < work.size() && work[index]->program() == nullptr) build(*work[index]);
    return index < work.size();
  };
  const std::size_t threads = std::min<std::size_t>({work.size(), std::thread::hardware_concurrency(), mostThreads_});
  std::vector<std::future<void>> helpers;
  for (std::size_t helper = 1; helper < threads; ++helper) {
    helpers.push_back(std::async(std::launch::async, [&] {
      while (buildNext()) {
      }
    }));
  }
  try {
    while (buildNext()) between();
  } catch (...) {
    next = work.size();
    throw;
  }
  for (std::future<void>& helper : helpers) helper.get();
}

}  // namespace voxql
