#pragma once

#include <chrono>
#include <optional>
#include <string>

#include "voxql/session.hpp"

namespace voxql::cli {

/// Where the outcome of a run goes. An empty path means no such file.
struct Outputs {
  bool json = false;
  bool profile = false;
  /// "-" is standard output.
  std::string report;
  std::string trace;
  std::string page;
};

/// What the command line asked for.
struct Invocation {
  std::string file;
  SessionOptions sessionOptions{.cacheResults = false};
  RunOptions runOptions;
  Outputs outputs;
  bool watch = false;
  bool dot = false;

  /// Log lines count from here.
  std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();
  /// Kept here so that the program can end without tearing it down.
  std::optional<Session> startedSession;

  /// The first call starts the device, in the background.
  Session& session() { return startedSession ? *startedSession : startedSession.emplace(sessionOptions); }
};

}  // namespace voxql::cli
