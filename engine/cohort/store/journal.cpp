#include "cohort/store/journal.hpp"

#include <fmt/format.h>
#include <sys/file.h>

#include <cerrno>
#include <utility>

#include "cohort/paths.hpp"
#include "core/atomic_file.hpp"

namespace voxql::cohort {

Manifest readManifest(const std::filesystem::path& out) {
  std::error_code ignored;
  if (!std::filesystem::exists(out, ignored)) throw Error("there is no such folder");
  if (const std::optional<std::string> text = readFile(out / manifestFile)) return parseManifest(*text);
  throw Error(fmt::format("it is not an output folder of `voxql batch`: {} cannot be read", manifestFile));
}

void writeManifest(const std::filesystem::path& out, const Manifest& manifest) {
  writeFileAtomically(out / manifestFile, serialize(manifest));
}

Journal::Journal(const std::filesystem::path& out, Access access) : path_(out / journalFile) {
  if (access == Access::write) takeOver(out);
  file_.open(path_, access == Access::write ? std::ios::in | std::ios::app : std::ios::in);
  if (!file_.seekg(0)) fail("open");
  for (std::string text; std::getline(file_, text) && !file_.eof(); end_ += std::ssize(text) + 1) {
    ++lines_;
    try {
      offsets_[parseCaseResult(text).folder] = end_;
    } catch (const Error&) {
      // Its case is computed again.
    }
  }
  if (!file_.eof()) fail("read");
  file_.clear();
  if (access == Access::write) std::filesystem::resize_file(path_, end_);
}

void Journal::takeOver(const std::filesystem::path& out) {
  if (out.empty()) throw Error("the output folder has no name");
  try {
    earlierDevices_ = readManifest(out).devices;
  } catch (const LaterFormat& error) {
    throw Error(error.cause(), {out.string()});
  } catch (const Error&) {
    // A missing or damaged manifest is written again.
  }
  std::error_code fault;
  std::filesystem::create_directories(out / stateFolder, fault);
  if (fault) throw Error(fmt::format("cannot make the output folder {}: {}", out.string(), fault.message()));
  lock_.reset(std::fopen((out / stateFolder / "lock").c_str(), "ae"));
  if (!lock_) fail("lock");
  // Some cluster file systems have no locks, which is no reason to refuse them.
  if (::flock(::fileno(lock_.get()), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    throw Error(fmt::format("another voxql is writing to {}; each shard needs its own --out", out.string()));
  }
}

std::string Journal::lineAt(std::streamoff offset) const {
  std::string text;
  if (!std::getline(file_.seekg(offset), text)) fail("read");
  return text;
}

std::optional<CaseResult> Journal::find(const std::string& folder) const {
  std::unique_lock guard(mutex_);
  if (!offsets_.contains(folder)) return std::nullopt;
  const std::string line = lineAt(offsets_.at(folder));
  guard.unlock();
  return parseCaseResult(line);
}

CaseResult Journal::at(const std::string& folder, const Manifest& manifest) const {
  std::size_t points = 1;
  for (const Sweep& sweep : manifest.sweeps) points *= sweep.values.size();
  std::optional<CaseResult> result = find(folder);
  if (result && result->rows.size() == points && result->kept.size() == manifest.keep.size()) return std::move(*result);
  throw Error(fmt::format("the record of the case {} is lost; run its `voxql batch` again", folder), {path_.string()});
}

void Journal::add(const CaseResult& result) {
  const std::string text = serialize(result) + "\n";
  const std::scoped_lock guard(mutex_);
  if (!(file_.seekp(end_) << text << std::flush)) fail("write");
  offsets_[result.folder] = std::exchange(end_, end_ + std::ssize(text));
  ++lines_;
}

void Journal::compact() {
  if (lines_ == offsets_.size()) return;
  StagedFile file(path_);
  for (const auto& [folder, offset] : offsets_) file.append(lineAt(offset) + "\n");
  file.commit();
}

void Journal::fail(const char* verb) const {
  // The next thread then meets the fault itself, and so its cause.
  file_.clear();
  throw Error(fmt::format("cannot {} {}: {}", verb, path_.string(), std::generic_category().message(errno)));
}

}  // namespace voxql::cohort
