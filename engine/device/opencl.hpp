#pragma once

#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#include <CL/opencl.hpp>

#include <string>
#include <string_view>

#include "device/queue.hpp"
#include "voxql/report.hpp"

namespace voxql {

/// Throws Error, naming the action, unless `status` is success.
void requireSuccess(cl_int status, std::string_view action);

/// An OpenCL object from its constructor's arguments. `action` is as for requireSuccess().
template <typename Object, typename... Arguments>
Object created(std::string_view action, const Arguments&... arguments) {
  cl_int status = CL_SUCCESS;
  Object object(arguments..., &status);
  requireSuccess(status, action);
  return object;
}

struct FoundDevice {
  cl::Device handle;
  DeviceInfo info;
};

inline bool isOclgrind(const cl::Device& device) { return device.getInfo<CL_DEVICE_NAME>().starts_with("Oclgrind"); }

/// A `memoryLimit` of 0 means what the device has.
Capabilities capabilitiesOf(const cl::Device& device, std::uint64_t memoryLimit = 0);
/// The most work-items that a group of this kernel can have.
std::size_t greatestGroupOf(const cl::Kernel& kernel, const cl::Device& device);

/// `choice` is as for `--device`. Throws Error with the reason if it names no usable device.
FoundDevice chooseDevice(const std::string& choice);

}  // namespace voxql
