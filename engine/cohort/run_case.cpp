#include "cohort/run_case.hpp"

#include "cohort/case_paths.hpp"
#include "cohort/case_run.hpp"

namespace voxql::cohort {

Outline checkJob(const Job& job, const std::vector<Case>& cases) {
  if (cases.empty()) throw Error("there are no cases");
  const std::vector<Point> points = pointsOf(job.sweeps);
  // One bad cell or swept value is not the specification's fault, so a spread of cases and points is tried.
  constexpr std::size_t spread = 8;
  const auto picks = [](std::size_t count) {
    std::vector<std::size_t> places;
    const std::size_t wanted = std::min(count, std::size_t{spread});
    for (std::size_t i = 0; i < wanted; ++i) places.push_back(i == 0 ? 0 : i * (count - 1) / (wanted - 1));
    return places;
  };
  std::exception_ptr firstError;
  for (const std::size_t item : picks(cases.size())) {
    for (const std::size_t point : picks(points.size())) {
      try {
        return check(job.specification, optionsFor(job, cases[item], {&points[point], 1}));
      } catch (const Error&) {
        if (!firstError) firstError = std::current_exception();
      }
    }
  }
  std::rethrow_exception(firstError);
}

CaseResult runCase(Session& session, const Job& job, const Case& item,
                   const std::function<bool(const Progress&)>& progress) {
  const std::vector<Point> points = pointsOf(job.sweeps);
  session.device();
  CaseRun run(job, points, item);
  run.decode(session.allocator());
  const auto writeNow = [](std::size_t, const std::function<void()>& task) {
    task();
    return std::future<void>();
  };
  run.compute(session, writeNow, progress);
  return run.result();
}

}  // namespace voxql::cohort
