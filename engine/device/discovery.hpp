#pragma once

#include <string>
#include <vector>

#include "voxql/report.hpp"

namespace voxql {

/// Sets the environment that drivers read as they start. Call it before starting a thread that uses OpenCL.
/// Throws Error if a cap on address space leaves them no room.
void prepareDrivers();
/// Throws Error if PoCL could not write the files of a program, since it would end the process.
void requireRoomForPocl(bool compiles);
/// Drops the least recently used programs that are past the bound, but from no folder that the user chose for PoCL.
void trimKernelCaches();

/// Throws Error, saying what to install, if there is no device.
std::vector<DeviceInfo> describeDevices();

/// The index that `choice`, as for `--device`, picks. Throws Error with the reason if it names no usable device.
std::size_t pickDevice(const std::vector<DeviceInfo>& devices, const std::string& choice);

}  // namespace voxql
