#include <fmt/format.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>
#include <mutex>
#include <numeric>
#include <thread>

#include "core/atomic_file.hpp"
#include "core/limits.hpp"
#include "core/system/address_space.hpp"
#include "core/system/disk.hpp"
#include "core/system/drivers.hpp"
#include "core/system/process.hpp"
#include "core/text.hpp"
#include "device/binary_cache.hpp"
#include "device/discovery.hpp"
#include "device/opencl.hpp"
#include "voxql/error.hpp"

namespace voxql {
namespace {

constexpr std::string_view ownPoclFolder = "voxql-pocl";

std::filesystem::path poclFolder() { return environment("POCL_CACHE_DIR"); }

/// By its name, since a process may inherit the setting from another of voxql's.
bool poclFolderIsOurs() { return poclFolder().filename().string().starts_with(ownPoclFolder); }

/// Empty if there can be none. Code is loaded from it, so nobody else may be able to write there.
std::string privateTemporaryFolder(std::string_view name) {
  std::error_code fault;
  std::string folder = std::filesystem::temp_directory_path(fault) / fmt::format("{}-{}", name, ::geteuid());
  if (fault) return {};
  ::mkdir(folder.c_str(), S_IRWXU);
  struct stat status {};
  if (::lstat(folder.c_str(), &status) == 0 && status.st_mode == (S_IFDIR | S_IRWXU) && status.st_uid == ::geteuid()) {
    return folder;
  }
  folder += "-XXXXXX";
  return ::mkdtemp(folder.data()) != nullptr ? folder : "";
}

/// PoCL has no device unless it can write to a cache. Its usual one has no bound, and other programs' kernels too.
void givePoclACache() {
  if (poclFolder().empty()) {
    const std::string cache = userCacheFolder(ownPoclFolder);
    const bool fits = !cache.empty() && !whyNoRoomIn(cache, capOn(RLIMIT_FSIZE) > 0 ? 1 : 0);
    const std::string folder = fits ? cache : privateTemporaryFolder(ownPoclFolder);
    if (!folder.empty()) setenv("POCL_CACHE_DIR", folder.c_str(), 1);
  }
  if (!poclFolderIsOurs()) return;
  // Each start of PoCL leaves an empty file behind.
  const auto stale = std::filesystem::file_time_type::clock::now() - std::chrono::seconds(10);
  std::error_code fault;
  for (std::filesystem::directory_iterator at(poclFolder(), fault), end; at != end; at.increment(fault)) {
    const bool isEmpty = at->is_regular_file(fault) && at->file_size(fault) == 0;
    if (isEmpty && at->last_write_time(fault) < stale) std::filesystem::remove(*at, fault);
  }
}

/// Every loader reads a folder of files that each name a driver, and passes over those that it cannot load.
void registerDrivers() {
  if (!environment("OCL_ICD_VENDORS").empty() || !environment("OPENCL_VENDOR_PATH").empty()) return;
  const std::set<std::string> libraries = driverLibraries(reinterpret_cast<const void*>(&clGetPlatformIDs));
  const auto nameFor = [](const std::string& text) { return fmt::format("{:x}", std::hash<std::string>()(text)); };
  const auto listIn = [&](const std::filesystem::path& parent) {
    if (parent.empty()) return false;
    const std::filesystem::path folder =
        parent / nameFor(std::accumulate(libraries.begin(), libraries.end(), std::string()));
    try {
      for (const std::string& library : libraries) {
        // A loader may take them in the order of their names, which must not change the devices' indices.
        const std::filesystem::path file =
            folder / (std::filesystem::path(library).filename().string() + nameFor(library) + ".icd");
        std::error_code missing;
        if (file_size(file, missing) != library.size() + 1) writeFileAtomically(file, library + "\n");
      }
    } catch (const Error&) {
      return false;
    }
    return setenv("OCL_ICD_VENDORS", (folder / "").c_str(), 1) == 0;
  };
  constexpr std::string_view name = "voxql-drivers";
  if (!listIn(userCacheFolder(name))) listIn(privateTemporaryFolder(name));
}

/// At once, so that no image takes the room first.
void startDriversWithinCap() {
  shareHeapsAmongThreads();
  const std::size_t cores = std::thread::hardware_concurrency();
  const auto threads = parsed<std::size_t>(environment("POCL_MAX_PTHREAD_COUNT")).value_or(threadsWithinCap(cores));
  constexpr std::uint64_t libraryBytes = 256 << 20;
  const Reservation room(libraryBytes + threads * bytesForThread(), "starting OpenCL");
  if (threads < cores) setenv("POCL_MAX_PTHREAD_COUNT", std::to_string(threads).c_str(), 0);
  describeDevices();
}

}  // namespace

void prepareDrivers() {
  static std::mutex turn;
  static bool prepared = false;
  const std::lock_guard lock(turn);
  if (prepared) return;
  // Group sizes are fixed in the source, so PoCL gains nothing by compiling each kernel again at its first launch.
  setenv("POCL_WORK_GROUP_SPECIALIZATION", "0", 0);
  givePoclACache();
  registerDrivers();
  if (addressSpaceLeft()) startDriversWithinCap();
  prepared = true;
}

void requireRoomForPocl(bool compiles) {
  // Its compiler writes its headers to a file of about this size.
  constexpr std::size_t largestFile = 1'000'000;
  if (compiles && capOn(RLIMIT_FSIZE) < largestFile) {
    throw Error(fmt::format("PoCL cannot compile kernels: its files are too large for the file size limit of {} bytes",
                            capOn(RLIMIT_FSIZE)));
  }
  if (poclFolder().empty()) return;
  if (const std::error_code fault = whyNoRoomIn(poclFolder(), compiles ? largestFile : 0)) {
    throw Error(
        fmt::format("PoCL has no room for kernels in {}: {}. Free some, or set POCL_CACHE_DIR to another folder",
                    poclFolder().string(), fault.message()));
  }
}

void trimKernelCaches() {
  trimCache(userCacheFolder(), limits::kernelCacheBytes);
  if (poclFolderIsOurs()) trimCache(poclFolder(), limits::kernelCacheBytes);
}

}  // namespace voxql
