#include <algorithm>
#include <bit>

#include "core/system/process.hpp"
#include "core/text.hpp"
#include "device/opencl.hpp"

namespace voxql {

static bool isAllowed(std::string_view capability) {
  return std::ranges::count(wordsOf(environment("VOXQL_WITHOUT"), ","), capability) == 0;
}

Capabilities capabilitiesOf(const cl::Device& device, std::uint64_t memoryLimit) {
  const std::string_view forced = environment("VOXQL_KERNEL_SHAPE"), chains = environment("VOXQL_CHAINS");
  const bool isCpu =
      (device.getInfo<CL_DEVICE_TYPE>() & (CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU)) == CL_DEVICE_TYPE_CPU;
  const std::size_t widest = std::min({device.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>(),
                                       device.getInfo<CL_DEVICE_MAX_WORK_ITEM_SIZES>().at(0), std::size_t{256}});
  const bool wide = (forced == "gpu" || (forced != "cpu" && !isCpu)) && widest >= Capabilities::leastWideGroup;
  const cl_device_fp_config floats = device.getInfo<CL_DEVICE_SINGLE_FP_CONFIG>();
  const cl_device_fp_config wholeDoubles = CL_FP_FMA | CL_FP_ROUND_TO_NEAREST | CL_FP_INF_NAN | CL_FP_DENORM;
  const std::string extensions = device.getInfo<CL_DEVICE_EXTENSIONS>();
  const auto has = [&extensions](const char* name) { return extensions.find(name) != std::string::npos; };
  return {
      .cpuShape = !wide,
      .isCpu = isCpu,
      .group = wide ? std::bit_floor(widest) : 1,
      .computeUnits = device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>(),
      .localBytes = std::min<std::size_t>(device.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>(),
                                          isAllowed("local-memory") ? SIZE_MAX : 32 << 10),
      .largestBuffer = device.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>(),
      .memoryLimit = std::min(memoryLimit > 0 ? memoryLimit : UINT64_MAX, device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>()),
      .doubles = has("cl_khr_fp64") && (device.getInfo<CL_DEVICE_DOUBLE_FP_CONFIG>() & wholeDoubles) == wholeDoubles &&
                 isAllowed("doubles"),
      .exactDivision = (floats & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0 && isAllowed("division"),
      .denormals = (floats & CL_FP_DENORM) != 0 && isAllowed("denormals"),
      .atomics64 = has("cl_khr_int64_base_atomics") && has("cl_khr_int64_extended_atomics") && isAllowed("atomics64"),
      .compilesChains = chains.empty() ? std::nullopt : std::optional(chains == "compiled")};
}

std::size_t greatestGroupOf(const cl::Kernel& kernel, const cl::Device& device) {
  return std::min(kernel.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(device),
                  isAllowed("wide-groups") ? SIZE_MAX : Capabilities::leastWideGroup);
}

}  // namespace voxql
