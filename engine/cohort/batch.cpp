#include "cohort/batch.hpp"

#include <fmt/core.h>

#include <charconv>

#include "cohort/case_run.hpp"
#include "cohort/fingerprint.hpp"
#include "cohort/preview.hpp"
#include "cohort/publish.hpp"
#include "cohort/run_case.hpp"
#include "cohort/text.hpp"
#include "cohort/threads.hpp"
#include "core/limits.hpp"
#include "core/stopwatch.hpp"
#include "voxql/version.hpp"

namespace voxql::cohort {
namespace {

/// Leaves out where a folder of cases lies, since the nodes of a cluster may mount it in different places.
std::string cohortHash(const std::vector<Case>& cases) {
  Sha256 hash;
  for (const Case& item : cases) {
    hash.addField(item.name);
    if (item.base.empty()) continue;
    for (const auto& [key, value] : item.settings) hash.addField(key).addField(value);
  }
  return hash.hex();
}

Manifest manifestOf(const Job& job, const std::vector<Case>& cases, const BatchOptions& options) {
  const Outline outline = checkJob(job, cases);
  CaseResult example{.rows = {Row{}}};
  for (const Outline::Output& print : outline.prints) example.rows.front().prints.push_back({print.name});
  TableLayout layout(job.sweeps);
  layout.addLabels(example);
  requireBestLabel(layout, options.best);

  const std::filesystem::path& path = job.specification.path;
  Manifest manifest{.version = version(),
                    .specification = {path.empty() ? path : fullPath(path), sha256(job.specification.text)},
                    .settings = job.settings,
                    .lets = job.lets,
                    .spacing = job.spacing,
                    .sweeps = job.sweeps,
                    .best = options.best,
                    .shard = options.shard,
                    .cohortSha256 = cohortHash(cases)};
  for (const auto& import : outline.imports) manifest.imports.push_back({fullPath(import), fingerprint(import).sha256});
  for (std::size_t i = options.shard.index; i < cases.size(); i += options.shard.count) {
    manifest.cases.push_back(cases[i].folder);
  }
  return manifest;
}

/// Each worker takes a case from its files to its record. They take turns at the session, so that while one has
/// the device the others decode the next cases, or wait for the writers to finish the last.
class Pipeline {
 public:
  Pipeline(Session& session, const Job& job, const BatchOptions& options, Manifest& manifest, Journal& journal)
      : session_(session), job_(job), options_(options), manifest_(manifest), journal_(journal) {}

  void run(const std::vector<Case>& cases) {
    progress_.total = manifest_.cases.size();
    if (options_.onStart) options_.onStart(progress_);
    const Shard shard = manifest_.shard;
    forEachInParallel(progress_.total, [&](std::size_t i) { process(cases[shard.index + i * shard.count]); });
    manifest_.resumed = progress_.resumed;
    if (device_) manifest_.devices = {*device_};
  }

 private:
  void process(const Case& item) {
    // Before the run, which holds the memory that it stands for.
    std::optional<MemoryGate::Pass> pass;
    CaseRun run(job_, points_, item);
    const auto decode = [&] {
      MemoryGate::Pass& held = pass ? *pass : pass.emplace(gate_);
      run.decode([&](const Grid& grid, VoxelType type, int channels) {
        held.noteAllocation(grid.voxelCount() * channels * sizeOf(type));
        return allocate_(grid, type, channels);
      });
    };
    if (!run.hasKey()) decode();
    const std::optional<CaseResult> earlier = finishedEarlier(run.result());
    if (!earlier) {
      decode();
      awaitDevice();
      run.compute(
          session_, [this](std::size_t bytes, auto task) { return writers_.submit(bytes, std::move(task)); },
          [&](const Progress& steps) {
            const std::scoped_lock guard(progressMutex_);
            if (options_.onStep) options_.onStep(item.name, steps);
            return true;
          });
      journal_.add(run.result());
    }
    const CaseResult& result = earlier ? *earlier : run.result();
    if (options_.page) ensurePreview(job_.out, manifest_, result, run.scan());

    const std::scoped_lock guard(progressMutex_);
    manifest_.effort += run.effort();
    ++progress_.done;
    if (earlier) ++progress_.resumed;
    if (options_.onCase) options_.onCase(result, earlier.has_value(), progress_);
  }

  std::optional<CaseResult> finishedEarlier(const CaseResult& wanted) const {
    std::optional<CaseResult> earlier = journal_.find(wanted.folder);
    const bool holds = earlier && earlier->key == wanted.key && earlier->rows.size() == points_.size() &&
                       earlier->firstError().empty() && savesAreIntact(*earlier, job_.out);
    if (!holds) earlier.reset();
    return earlier;
  }

  /// A device that does not start ends the batch, and is not put down to each case.
  void awaitDevice() {
    const std::scoped_lock guard(deviceMutex_);
    if (!device_) device_ = session_.device();
  }

  Session& session_;
  const Job& job_;
  const BatchOptions& options_;
  Manifest& manifest_;
  Journal& journal_;
  const std::vector<Point> points_ = pointsOf(job_.sweeps);
  const ImageAllocator allocate_ = session_.allocator();
  MemoryGate gate_;
  WriterPool writers_;
  std::mutex deviceMutex_;
  std::optional<DeviceInfo> device_;
  std::mutex progressMutex_;
  BatchProgress progress_;
};

std::vector<DeviceInfo> earlierDevices(const std::filesystem::path& out) try {
  return readManifest(out).devices;
} catch (const Error&) {
  return {};
}

}  // namespace

Shard parseShard(std::string_view text) {
  const auto read = [](std::string_view digits, std::size_t& number) {
    const auto [end, fault] = std::from_chars(digits.begin(), digits.end(), number);
    return fault == std::errc{} && end == digits.end();
  };
  Shard shard;
  const std::size_t slash = text.find('/');
  if (slash == std::string_view::npos || !read(text.substr(0, slash), shard.index) ||
      !read(text.substr(slash + 1), shard.count) || shard.index >= shard.count) {
    throw Error(fmt::format("\"{}\" is not a shard I/N with I from 0 to N-1, such as 0/4", text));
  }
  if (shard.count > limits::shards) {
    throw Error(fmt::format("{} is past the limit of {} shards", shard.count, limits::shards));
  }
  return shard;
}

Summary runBatch(Session& session, const Job& job, const std::vector<Case>& cases, const BatchOptions& options) {
  const Stopwatch stopwatch;
  if (job.out.empty()) throw Error("the output folder has no name");
  Manifest manifest = manifestOf(job, cases, options);
  Journal journal(job.out, Journal::Access::write);
  // If every case is resumed, the results are still from the earlier device.
  manifest.devices = earlierDevices(job.out);
  writeManifest(job.out, manifest);
  Pipeline(session, job, options, manifest, journal).run(cases);
  if (manifest.devices.empty()) manifest.devices = {session.device()};
  manifest.totalMs = stopwatch.milliseconds();
  return publishFolder(job.out, std::move(manifest), journal, options.page);
}

}  // namespace voxql::cohort
