#include "cohort/store.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>
#include <sstream>

#include "cohort/layout.hpp"
#include "core/atomic_file.hpp"

namespace voxql::cohort {
namespace {

constexpr mode_t storeFileMode = 0666;

std::filesystem::path manifestPath(const std::filesystem::path& out) { return out / stateFolder / "run.json"; }

void refuseLaterFormat(const std::filesystem::path& out) {
  try {
    readManifest(out);
  } catch (const LaterFormat& error) {
    throw Error(error.cause(), {out.string()});
  } catch (const Error&) {
    // A missing or damaged manifest is written again.
  }
}

}  // namespace

Manifest readManifest(const std::filesystem::path& out) {
  std::error_code ignored;
  if (!std::filesystem::exists(out, ignored)) throw Error("there is no such folder");
  const std::ifstream file(manifestPath(out), std::ios::binary);
  if (!file)
    throw Error(fmt::format("it is not an output folder of `voxql batch`: {}/run.json cannot be read", stateFolder));
  std::ostringstream text;
  text << file.rdbuf();
  return parseManifest(text.str());
}

void writeManifest(const std::filesystem::path& out, const Manifest& manifest) {
  writeFileAtomically(manifestPath(out), serialize(manifest));
}

Journal::Descriptor::~Descriptor() {
  if (number >= 0) ::close(number);
}

Journal::Journal(const std::filesystem::path& out, Access access) : path_(out / stateFolder / "cases.jsonl") {
  if (access == Access::write) {
    refuseLaterFormat(out);
    lock(out);
  }
  const int flags = access == Access::write ? O_RDWR | O_CREAT : O_RDONLY;
  file_.number = ::open(path_.c_str(), flags | O_CLOEXEC, storeFileMode);
  if (file_.number < 0) fail("open");
  index();
  if (access == Access::write && ::ftruncate(file_.number, static_cast<off_t>(end_)) != 0) fail("write");
}

void Journal::lock(const std::filesystem::path& out) {
  std::error_code fault;
  std::filesystem::create_directories(path_.parent_path(), fault);
  if (fault) throw Error(fmt::format("cannot make the output folder {}: {}", out.string(), fault.message()));
  lock_.number = ::open((path_.parent_path() / "lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, storeFileMode);
  if (lock_.number < 0) fail("lock");
  // Some cluster file systems have no locks, which is no reason to refuse them.
  if (::flock(lock_.number, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    throw Error(fmt::format("another voxql is writing to {}; each shard needs its own --out", out.string()));
  }
}

void Journal::index() {
  std::ifstream file(path_, std::ios::binary);
  for (std::string text; std::getline(file, text) && !file.eof(); end_ += text.size() + 1) {
    ++lines_;
    try {
      places_[parseCaseResult(text).folder] = {end_, text.size() + 1};
    } catch (const Error&) {
      // Its case is computed again.
    }
  }
  if (!file.eof()) fail("read");
}

std::string Journal::line(Place place) const {
  std::string text(place.size, '\0');
  for (std::size_t done = 0; done < text.size();) {
    const ssize_t count =
        ::pread(file_.number, &text[done], text.size() - done, static_cast<off_t>(place.offset + done));
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) fail("read");
    done += count;
  }
  return text;
}

std::optional<CaseResult> Journal::find(const std::string& folder) const {
  std::unique_lock guard(mutex_);
  const auto found = places_.find(folder);
  if (found == places_.end()) return std::nullopt;
  const Place place = found->second;
  guard.unlock();
  return parseCaseResult(line(place));
}

CaseResult Journal::at(const std::string& folder, std::size_t rows) const {
  std::optional<CaseResult> result = find(folder);
  if (!result || result->rows.size() != rows) {
    throw Error(fmt::format("the record of the case {} is lost; run its `voxql batch` again", folder),
                {path_.string()});
  }
  return std::move(*result);
}

void Journal::add(const CaseResult& result) {
  const std::string text = serialize(result) + "\n";
  const std::scoped_lock guard(mutex_);
  for (std::size_t done = 0; done < text.size();) {
    const ssize_t count = ::pwrite(file_.number, &text[done], text.size() - done, static_cast<off_t>(end_ + done));
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) fail("write");
    done += count;
  }
  places_[result.folder] = {end_, text.size()};
  end_ += text.size();
  ++lines_;
}

void Journal::compact() {
  if (lines_ == places_.size()) return;
  StagedFile file(path_);
  for (const auto& [folder, place] : places_) file.append(line(place));
  file.commit();
}

void Journal::fail(const char* verb) const {
  throw Error(fmt::format("cannot {} {}: {}", verb, path_.string(), std::generic_category().message(errno)));
}

}  // namespace voxql::cohort
