#include "core/tasks.hpp"

#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <vector>

namespace voxql {

std::size_t threadCount() { return tbb::this_task_arena::max_concurrency(); }

void enqueue(std::function<void()> work) { tbb::this_task_arena::enqueue(std::move(work)); }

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
