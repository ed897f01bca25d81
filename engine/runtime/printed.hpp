#pragma once

#include "language/program.hpp"
#include "ops/field.hpp"
#include "voxql/report.hpp"

namespace voxql {

/// What a goal gives the user, from its number or its columns.
Value valueOf(const Program& program, ValueKind kind, double number);
Print printOf(const Program& program, const Goal& goal, const Columns& columns);

}  // namespace voxql
