#include "cohort/case_run.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <list>

#include "cohort/case_paths.hpp"
#include "cohort/fingerprint.hpp"
#include "cohort/text.hpp"
#include "core/stopwatch.hpp"
#include "voxql/version.hpp"

namespace voxql::cohort {
namespace {

void describeSaved(SavedFile& file, const std::filesystem::path& path) {
  const Fingerprint print = fingerprint(path);
  file.sha256 = print.sha256;
  file.contentSha256 = print.partial ? contentHash(readImage(path).image) : "";
}

/// As when --out is the folder of cases. The scan would be lost, and the next run would take the save for it.
void requireNoInput(const std::filesystem::path& save, const std::vector<InputFile>& inputs) {
  for (const InputFile& input : inputs) {
    std::error_code missing;
    if (!std::filesystem::equivalent(save, input.path, missing)) continue;
    throw Error(fmt::format("the save of {} would replace the input `{}`; choose another name or --out",
                            save.filename().string(), input.name));
  }
}

void addTextMap(Sha256& hash, const TextMap& map) {
  hash.addField(std::to_string(map.size()));
  for (const auto& [key, value] : map) hash.addField(key).addField(value);
}

}  // namespace

struct CaseRun::PendingSave {
  std::size_t point = 0;
  std::filesystem::path path;
  SavedFile file;
  std::vector<std::string> warnings;
  std::string fault;
  double ms = 0;
  std::future<void> written;
};

Effort& Effort::operator+=(const Effort& other) {
  for (const auto part : {&Timing::load, &Timing::plan, &Timing::build, &Timing::compute, &Timing::save}) {
    timing.*part += other.timing.*part;
  }
  launches += other.launches;
  return *this;
}

CaseRun::CaseRun(const Job& job, const std::vector<Point>& points, const Case& item)
    : job_(job), points_(points), item_(item), result_{.name = item.name, .folder = item.folder} {
  const Stopwatch stopwatch;
  result_.rows.resize(points.size());
  try {
    const std::optional<std::size_t> point = outlineSomePoint();
    if (!item.fault.empty()) throw Error(item.fault);
    if (point) findInputs(*point);
    failed_ = !point;
  } catch (const std::exception&) {
    failAll(currentFault());
  }
  if (failed_ || std::ranges::none_of(sources_, &Source::partlyHashed)) makeKey();
  effort_.timing.load += stopwatch.milliseconds();
}

std::optional<std::size_t> CaseRun::outlineSomePoint() {
  for (std::size_t point = 0; point < points_.size(); ++point) {
    try {
      outline_ = check(job_.specification, optionsFor(job_, item_, {&points_[point], 1}));
      return point;
    } catch (const Error&) {
      fail(point, currentFault());
    }
  }
  return std::nullopt;
}

void CaseRun::findInputs(std::size_t point) {
  const std::vector<std::filesystem::path> paths = inputPaths(job_, item_, points_[point], outline_);
  for (std::size_t i = 0; i < paths.size(); ++i) {
    const Fingerprint print = fingerprint(paths[i]);
    result_.inputs.push_back({outline_.loads[i].name, paths[i], print.sha256});
    sources_.push_back({outline_.loads[i].path, print.partial});
  }
}

void CaseRun::makeKey() {
  Sha256 hash;
  hash.addField(version()).addField(job_.specification.text).addField(item_.name);
  for (const std::filesystem::path& import : outline_.imports) hash.addField(fingerprint(import).sha256);
  const RunOptions options = optionsFor(job_, item_, {});
  addTextMap(hash, options.settings);
  addTextMap(hash, options.lets);
  for (const double step : job_.spacing) hash.addField(fmt::format("spacing {}", step));
  for (const Sweep& sweep : job_.sweeps) {
    hash.addField(fmt::format("sweep {} {}", sweep.name, sweep.values.size()));
    for (const std::string& value : sweep.values) hash.addField(value);
  }
  for (const InputFile& input : result_.inputs) {
    hash.addField(input.path).addField(input.sha256).addField(input.contentSha256);
  }
  result_.key = hash.hex();
}

void CaseRun::decode(const ImageAllocator& allocate) {
  if (failed_ || std::exchange(decoded_, true)) return;
  const Stopwatch stopwatch;
  try {
    for (std::size_t i = 0; i < sources_.size(); ++i) {
      Source& source = sources_[i];
      source.loaded = readImage(result_.inputs[i].path, allocate);
      if (source.partlyHashed) result_.inputs[i].contentSha256 = contentHash(source.loaded.image);
    }
  } catch (const std::exception&) {
    failAll(currentFault());
  }
  if (!hasKey()) makeKey();
  effort_.timing.load += stopwatch.milliseconds();
}

void CaseRun::compute(Session& session, const Writer& writer, const std::function<bool(const Progress&)>& progress) {
  if (failed_) return;
  // The caller's wish to stop must not pass for a fault of the case.
  std::exception_ptr stop;
  const auto report = [&](const Progress& state) {
    try {
      if (!progress(state)) throw Cancelled();
    } catch (...) {
      stop = std::current_exception();
    }
    return !stop;
  };

  // A failed run is halved until the bad points stand alone, so that the good ones still share their work.
  std::vector<std::span<const Point>> parts{points_};
  while (!parts.empty()) {
    const std::span<const Point> part = parts.back();
    parts.pop_back();
    const std::size_t first = part.data() - points_.data();
    RunOptions options = optionsFor(job_, item_, part);
    if (progress) options.progress = report;
    const std::string fault = attempt(session, std::move(options), first, writer);
    if (stop) std::rethrow_exception(stop);
    if (fault.empty()) continue;
    if (part.size() == 1) {
      fail(first, fault);
    } else {
      parts.insert(parts.end(), {part.subspan(part.size() / 2), part.first(part.size() / 2)});
    }
  }
}

std::string CaseRun::attempt(Session& session, RunOptions options, std::size_t first, const Writer& writer) {
  std::list<PendingSave> saves;
  options.read = [this](const std::filesystem::path& path) {
    const auto source = std::ranges::find(sources_, path, &Source::asked);
    if (source == sources_.end()) throw Error("every point of a sweep must load the same files", {path.string()});
    return source->loaded;
  };
  options.write = [&](const Save& save, const Image& image) {
    const std::filesystem::path path = confinedTo(options.points[save.point].saveFolder, save.path);
    if (!job_.out.empty()) {
      requireNoInput(path, result_.inputs);
      PendingSave& pending =
          saves.emplace_back(PendingSave{first + save.point, path, {.mask = save.kind == ImageKind::mask}});
      pending.written = writer(image.byteCount(), [this, &pending, image] { write(pending, image); });
    }
    return std::vector<std::string>{};
  };

  Result run;
  std::string fault;
  try {
    run = session.run(job_.specification, options);
  } catch (const std::exception&) {
    fault = currentFault();
  }
  for (const PendingSave& save : saves) {
    if (save.written.valid()) save.written.wait();
    effort_.timing.save += save.ms;
  }
  if (!fault.empty()) return fault;

  effort_ += {run.timing, run.stats.launches};
  warn(run.warnings);
  std::fill_n(result_.rows.begin() + static_cast<std::ptrdiff_t>(first), options.points.size(), Row{});
  for (Print& print : run.prints) {
    result_.rows[first + print.point].prints.push_back({std::move(print.label), std::move(print.value)});
  }
  // Saves are ready in the order of the plan, which differs with the other points.
  saves.sort([](const PendingSave& a, const PendingSave& b) { return a.path < b.path; });
  for (const PendingSave& save : saves) {
    warn(save.warnings);
    Row& row = result_.rows[save.point];
    if (!row.error.empty()) continue;
    row.saves.push_back(save.file);
    if (!save.fault.empty()) fail(save.point, save.fault);
  }
  return {};
}

void CaseRun::write(PendingSave& save, const Image& image) const {
  const Stopwatch stopwatch;
  try {
    save.warnings = writeImage(save.path, image);
    save.file.path = save.path.lexically_relative(fullPath(job_.out));
    describeSaved(save.file, save.path);
  } catch (const std::exception&) {
    save.fault = currentFault();
  }
  save.ms = stopwatch.milliseconds();
}

void CaseRun::fail(std::size_t point, const std::string& fault) {
  Row& row = result_.rows[point] = {.error = fault.empty() ? "an unknown error" : fault};
  // The table has the same columns whichever cases fail.
  for (const Outline::Output& print : outline_.prints) row.prints.push_back({print.name});
}

void CaseRun::failAll(const std::string& fault) {
  failed_ = true;
  for (std::size_t point = 0; point < points_.size(); ++point) fail(point, fault);
}

void CaseRun::warn(const std::vector<std::string>& warnings) {
  // A sweep may have one for each point.
  constexpr std::size_t mostWarnings = 20;
  for (const std::string& warning : warnings) {
    const bool isNew = std::ranges::count(result_.warnings, warning) == 0;
    if (isNew && result_.warnings.size() < mostWarnings) result_.warnings.push_back(warning);
  }
}

Image CaseRun::scan() const { return sources_.empty() ? Image() : sources_.front().loaded.image; }

bool savesAreIntact(const CaseResult& result, const std::filesystem::path& out) try {
  for (const Row& row : result.rows) {
    for (const SavedFile& saved : row.saves) {
      SavedFile now;
      describeSaved(now, out / saved.path);
      if (now.sha256 != saved.sha256 || now.contentSha256 != saved.contentSha256) return false;
    }
  }
  return true;
} catch (const Error&) {
  return false;
}

}  // namespace voxql::cohort
