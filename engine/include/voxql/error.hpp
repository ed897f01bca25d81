#pragma once

#include <stdexcept>
#include <string>

#include "voxql/export.hpp"

namespace voxql {

/// A place in a specification. Lines and columns count from 1, columns in characters; 0 means that none applies.
struct Location {
  std::string file;
  int line = 0;
  int column = 0;
};

/// A fault in what voxql was given, or in the machine. `what()` is "file:line:column: cause", then the details.
class VOXQL_API Error : public std::runtime_error {
 public:
  explicit Error(std::string cause, Location location = {}, std::string details = {});

  const std::string& cause() const { return cause_; }
  const Location& location() const { return location_; }
  /// The source line with a caret, and the macro calls that led there; may be empty.
  const std::string& details() const { return details_; }

 private:
  std::string cause_;
  Location location_;
  std::string details_;
};

/// Thrown when a progress callback asks to stop.
class VOXQL_API Cancelled : public Error {
 public:
  Cancelled() : Error("the run was cancelled") {}
};

}  // namespace voxql
