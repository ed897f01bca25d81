#pragma once

#include <filesystem>
#include <functional>
#include <future>
#include <string>
#include <vector>

#include "cohort/cases.hpp"
#include "cohort/job.hpp"
#include "cohort/result.hpp"
#include "voxql/session.hpp"

namespace voxql::cohort {

/// What cases cost, added up.
struct Effort {
  Timing timing;
  std::uint64_t launches = 0;

  Effort& operator+=(const Effort& other);
};

/// One case on its way from files to rows. A fault of the case goes into its rows, and the later steps do nothing.
class CaseRun {
 public:
  /// Has `task` run, now or on another thread. It holds `bytes` of memory until then.
  using Writer = std::function<std::future<void>(std::size_t bytes, std::function<void()> task)>;

  /// Finds what the case loads, and hashes those files. The arguments must outlive the run.
  CaseRun(const Job& job, const std::vector<Point>& points, const Case& item);

  /// Whether result().key is known. Some inputs must be decoded for that.
  bool hasKey() const { return !result_.key.empty(); }
  /// Does nothing the second time.
  void decode(const ImageAllocator& allocate);
  /// After decode(). Returns when every save is written.
  void compute(Session& session, const Writer& writer, const std::function<bool(const Progress&)>& progress = {});

  const CaseResult& result() const { return result_; }
  const Effort& effort() const { return effort_; }
  /// The first input; empty if it was not decoded.
  Image scan() const;

 private:
  struct Source {
    /// As the session will ask for it.
    std::filesystem::path asked;
    bool partlyHashed = false;
    LoadedImage loaded;
  };
  struct PendingSave;

  std::optional<std::size_t> outlineSomePoint();
  void findInputs(std::size_t point);
  void makeKey();
  /// Returns why it failed; empty if it did not.
  std::string attempt(Session& session, RunOptions options, std::size_t first, const Writer& writer);
  void write(PendingSave& save, const Image& image) const;
  void fail(std::size_t point, const std::string& fault);
  void failAll(const std::string& fault);
  void warn(const std::vector<std::string>& warnings);

  const Job& job_;
  const std::vector<Point>& points_;
  const Case& item_;
  Outline outline_;
  /// Beside result_.inputs.
  std::vector<Source> sources_;
  CaseResult result_;
  Effort effort_;
  bool failed_ = false;
  bool decoded_ = false;
};

/// Whether every file that `result` saved is still in `out` as it was written.
bool savesAreIntact(const CaseResult& result, const std::filesystem::path& out);

}  // namespace voxql::cohort
