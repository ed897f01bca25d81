#pragma once

#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#include <CL/opencl.hpp>

#include <string>
#include <string_view>

#include "voxql/report.hpp"

namespace voxql {

/// Throws Error, naming the action, unless `status` is success.
void requireSuccess(cl_int status, std::string_view action);

struct FoundDevice {
  cl::Device handle;
  DeviceInfo info;
};

bool isOclgrind(const cl::Device& device);

/// `choice` is as for `--device`. Throws Error with the reason if it names no usable device.
FoundDevice chooseDevice(const std::string& choice);

}  // namespace voxql
