#pragma once

#include "voxql/export.hpp"

namespace voxql {

VOXQL_API const char* version();

}  // namespace voxql
