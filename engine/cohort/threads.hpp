#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <future>
#include <mutex>
#include <thread>
#include <vector>

namespace voxql::cohort {

/// As many as this process has cores, but enough to overlap reading, computing and writing.
std::size_t workerCount();

/// Calls task(0) to task(count - 1) on workerCount() threads, starting them in order.
/// After an exception no more are started, and it is thrown when the others have ended.
void forEachInParallel(std::size_t count, const std::function<void(std::size_t)>& task);

/// Threads that write images while the device goes on.
class WriterPool {
 public:
  WriterPool() = default;
  WriterPool(const WriterPool&) = delete;
  WriterPool& operator=(const WriterPool&) = delete;
  ~WriterPool();

  /// Waits while the unwritten images take too much memory.
  std::future<void> submit(std::size_t bytes, std::function<void()> task);

 private:
  struct Task {
    std::size_t bytes = 0;
    std::function<void()> work;
    std::promise<void> done;
  };

  void serve();

  std::mutex mutex_;
  std::condition_variable submitted_;
  std::condition_variable finished_;
  std::deque<Task> queue_;
  std::size_t heldBytes_ = 0;
  bool closing_ = false;
  const std::size_t mostThreads_ = workerCount();
  std::vector<std::jthread> threads_;
};

/// Lets only so many cases decode at once as fit a budget of memory, going by the size of recent ones.
/// A case is never made to wait once it has begun, since it may then hold a reader's lock.
class MemoryGate {
 public:
  /// One case's leave to decode, until it is destroyed.
  class Pass {
   public:
    explicit Pass(MemoryGate& gate);
    Pass(const Pass&) = delete;
    Pass& operator=(const Pass&) = delete;
    ~Pass();

    void noteAllocation(std::size_t bytes);

   private:
    MemoryGate& gate_;
    std::size_t bytes_ = 0;
  };

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::size_t passes_ = 0;
  /// What one case is expected to hold; 0 until a header has been read.
  std::size_t caseBytes_ = 0;
};

}  // namespace voxql::cohort
