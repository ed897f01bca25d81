#pragma once

#include <functional>
#include <string>
#include <vector>

#include "cohort/cases.hpp"
#include "cohort/job.hpp"
#include "cohort/result.hpp"
#include "voxql/session.hpp"

namespace voxql::cohort {

/// Throws Error for a fault that no case can escape: in the specification, a `--let` or a sweep. Needs no device.
/// Returns the outline of a case that passed.
Outline checkJob(const Job& job, const std::vector<Case>& cases);

/// Loads one case, runs it at every point and writes its saves, on the calling thread. The case's faults are in its
/// rows; only Cancelled, what `progress` throws and a device that does not start are thrown.
CaseResult runCase(Session& session, const Job& job, const Case& item,
                   const std::function<bool(const Progress&)>& progress = {});

}  // namespace voxql::cohort
