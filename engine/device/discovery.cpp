#include "device/discovery.hpp"

#include <fmt/format.h>

#include <mutex>

#include "core/text.hpp"
#include "device/opencl.hpp"

namespace voxql {
namespace {

std::string whyUnusable(const cl::Device& device) {
  // The embedded profile promises no 64-bit numbers, infinities or rounding to nearest.
  if (device.getInfo<CL_DEVICE_PROFILE>() != "FULL_PROFILE") return "it has only OpenCL's embedded profile";
  if (device.getInfo<CL_DEVICE_OPENCL_C_VERSION>() < "OpenCL C 1.2") return "its OpenCL is older than 1.2";
  if (device.getInfo<CL_DEVICE_ENDIAN_LITTLE>() == CL_FALSE) return "it is big-endian";
  if (device.getInfo<CL_DEVICE_COMPILER_AVAILABLE>() == CL_FALSE) return "it has no compiler";
  if (device.getInfo<CL_DEVICE_AVAILABLE>() == CL_FALSE) return "it is not available";
  return "";
}

std::vector<std::string> notesOn(const Capabilities& has) {
  std::vector<std::string> notes;
  if (!has.doubles) notes.emplace_back("it has no double precision, so some operators are slower; values are the same");
  if (!has.exactDivision)
    notes.emplace_back("it has no correctly rounded division, so dividing is slower; values are the same");
  if (!has.denormals) notes.emplace_back("it flushes denormal numbers to zero, so values below 1.2e-38 may differ");
  return notes;
}

DeviceInfo describe(const cl::Platform& platform, const cl::Device& device, std::size_t index) {
  const cl_device_type type = device.getInfo<CL_DEVICE_TYPE>();
  return {.index = static_cast<int>(index),
          .name = device.getInfo<CL_DEVICE_NAME>(),
          .type = (type & CL_DEVICE_TYPE_GPU) != 0   ? "gpu"
                  : (type & CL_DEVICE_TYPE_CPU) != 0 ? "cpu"
                                                     : "other",
          .platform = platform.getInfo<CL_PLATFORM_NAME>(),
          .driver = device.getInfo<CL_DRIVER_VERSION>(),
          .memoryBytes = device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>(),
          .unusable = whyUnusable(device),
          .notes = notesOn(capabilitiesOf(device))};
}

std::pair<std::vector<cl::Device>, std::vector<DeviceInfo>> findDevices() {
  // PoCL's first enumeration is not safe on two threads at once.
  static std::mutex enumeration;
  const std::lock_guard lock(enumeration);
  std::vector<cl::Platform> platforms;
  cl::Platform::get(&platforms);
  std::vector<cl::Device> found;
  std::vector<DeviceInfo> infos;
  for (const cl::Platform& platform : platforms) {
    std::vector<cl::Device> devices;
    platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
    for (const cl::Device& device : devices) infos.push_back(describe(platform, device, infos.size()));
    found.insert(found.end(), devices.begin(), devices.end());
  }
  if (found.empty()) {
    throw Error(
        fmt::format("no OpenCL {} was found. Install your GPU's OpenCL driver, or one for the CPU: "
                    "pip install \"voxql[cpu]\", or on Debian and Ubuntu apt install pocl-opencl-icd",
                    platforms.empty() ? "platform" : "device"));
  }
  return {found, infos};
}

std::string refusal(const DeviceInfo& device) {
  return fmt::format("device {} ({}) cannot be used: {}", device.index, device.name, device.unusable);
}

}  // namespace

void requireSuccess(cl_int status, std::string_view action) {
  if (status == CL_SUCCESS) return;
  const bool memory =
      status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_HOST_MEMORY || status == CL_OUT_OF_RESOURCES;
  throw Error(fmt::format("OpenCL could not {}: error {}{}", action, status,
                          memory ? " (out of memory or other resources)" : ""));
}

std::vector<DeviceInfo> describeDevices() { return findDevices().second; }

std::size_t pickDevice(const std::vector<DeviceInfo>& devices, const std::string& choice) {
  if (choice != "auto" && choice != "gpu" && choice != "cpu") {
    const std::optional<std::size_t> index = parsed<std::size_t>(choice);
    if (!index) throw Error(fmt::format("the device must be auto, gpu, cpu or an index, not \"{}\"", choice));
    if (*index >= devices.size()) {
      throw Error(fmt::format("there is no device {}; `voxql devices` lists the {} here", *index, devices.size()));
    }
    if (!devices[*index].unusable.empty()) throw Error(refusal(devices[*index]));
    return *index;
  }
  const DeviceInfo* best = nullptr;
  std::string reasons;
  for (const DeviceInfo& device : devices) {
    if (choice != "auto" && device.type != choice) continue;
    if (!device.unusable.empty()) {
      reasons += "; " + refusal(device);
    } else if (best == nullptr || (device.type == "gpu" && best->type != "gpu")) {
      best = &device;
    }
  }
  if (best != nullptr) return best - devices.data();
  throw Error(fmt::format("there is no usable {} device{}; `voxql devices` lists the devices",
                          choice == "auto" ? "OpenCL" : choice, reasons));
}

FoundDevice chooseDevice(const std::string& choice) {
  const auto [handles, infos] = findDevices();
  const std::size_t index = pickDevice(infos, choice);
  return {handles[index], infos[index]};
}

}  // namespace voxql
