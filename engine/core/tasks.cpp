#include "core/tasks.hpp"

#include <oneapi/tbb/info.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <vector>

#include "core/system/address_space.hpp"

namespace voxql {
namespace {

/// Of our own, so that its size is not imposed on a program that uses oneTBB itself. Never destroyed, as tasks may
/// outlive statics.
tbb::task_arena& ownArena() {
  static auto* const arena = new tbb::task_arena(static_cast<int>(threadsWithinCap(tbb::info::default_concurrency())));
  return *arena;
}

}  // namespace

std::size_t threadCount() { return ownArena().max_concurrency(); }

void enqueue(std::function<void()> work) { ownArena().enqueue(std::move(work)); }

void forEachInParallel(std::size_t count, const std::function<void(std::size_t)>& work, std::size_t threads) {
  std::atomic<std::size_t> next = 0;
  const auto takeTurns = [&] {
    try {
      for (std::size_t index = next++; index < count; index = next++) work(index);
    } catch (...) {
      next = count;
      throw;
    }
  };
  std::vector<Task<void>> helpers;
  while (helpers.size() + 1 < std::min(count, threads)) helpers.emplace_back(takeTurns);
  takeTurns();
  for (const Task<void>& helper : helpers) helper.get();
}

}  // namespace voxql
