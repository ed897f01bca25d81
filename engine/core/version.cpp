#include "voxql/version.hpp"

namespace voxql {

const char* version() { return VOXQL_VERSION; }

}  // namespace voxql
