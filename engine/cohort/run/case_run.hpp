#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "cohort/job.hpp"
#include "cohort/results/preview.hpp"
#include "cohort/store/records.hpp"

namespace voxql::cohort {

/// One case on its way from files to rows. A fault of the case goes into its rows, and the later steps do nothing.
class CaseRun {
 public:
  /// Finds what the case loads, and hashes those files. The arguments must outlive the run.
  CaseRun(const Job& job, const std::vector<SweepPoint>& points, const Case& item);

  /// Whether result().key is known. Some inputs must be decoded for that.
  bool hasKey() const { return !result_.key.empty(); }
  /// Whether a record with this key is of the same work. After hasKey().
  bool fitsKey(const std::string& key) const;
  /// Does nothing the second time.
  void decode(const ImageAllocator& allocate);
  /// After decode(). Returns when every save is written.
  void compute(Session& session, const std::function<bool(const Progress&)>& progress = {});

  const CaseResult& result() const { return result_; }
  const Effort& effort() const { return effort_; }
  /// The inputs that were decoded, and some of the masks that were saved.
  ImagesAtHand images() const;

 private:
  void findInputs();
  std::string keyOf(const Case& item) const;
  /// Throws what fails all of these points.
  void computePoints(Session& session, RunOptions options, std::size_t first);
  void fail(std::size_t point, const std::string& fault);
  void failAll(const std::string& fault);
  void warn(const std::vector<std::string>& warnings);

  const Job& job_;
  const std::vector<SweepPoint>& points_;
  const Case& item_;
  Outline outline_;
  /// These two are beside result_.inputs and outline_.loads.
  std::vector<bool> partlyHashed_;
  std::vector<LoadedImage> loaded_;
  ImagesAtHand masks_;
  CaseResult result_;
  Effort effort_;
  bool failed_ = false;
};

/// The labels and the tables of a row, with no value.
PointResult blankRow(const Outline& outline);

/// Whether every file that `result` saved is still in `out` as it was written.
bool savesAreIntact(const CaseResult& result, const std::filesystem::path& out);

}  // namespace voxql::cohort
