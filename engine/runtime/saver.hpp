#pragma once

#include <deque>
#include <map>
#include <string>
#include <vector>

#include "core/tasks.hpp"
#include "language/program.hpp"
#include "voxql/session.hpp"

namespace voxql {

/// Writes a run's images on other threads while the device goes on.
class Saver {
 public:
  Saver(const Program& program, const RunOptions& options) : program_(program), options_(options) {}

  void save(std::size_t goal, const Image& image);
  /// Waits for every file, and adds the saves and their warnings in source order. Throws Error at a failed `save`.
  void finish(Report& report);

 private:
  struct Written {
    Save save;
    std::vector<std::string> warnings;
  };

  Written write(std::size_t goal, const Image& image) const;
  void collectOldest();

  const Program& program_;
  const RunOptions& options_;
  std::map<std::size_t, Written> written_;
  std::deque<std::pair<std::size_t, Task<Written>>> pending_;
};

}  // namespace voxql
