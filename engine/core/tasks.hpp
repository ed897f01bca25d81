#pragma once

#include <atomic>
#include <functional>
#include <future>
#include <memory>
#include <utility>

/// All of voxql's threads are oneTBB's, which has one for each core that the process may use.
namespace voxql {

/// How many threads can work at once, the caller's included.
std::size_t threadCount();

/// Runs `work` once a thread of the pool is free.
void enqueue(std::function<void()> work);

/// Work for another thread. If none has begun it when its result is asked for, the asking thread does it, so a task
/// may wait for another however busy the pool is. Its end drops work that has not begun, and waits for work that has.
template <typename T>
class Task {
 public:
  explicit Task(std::function<T()> work) : state_(std::make_shared<Shared>()) {
    // The future keeps its function, so what the work holds is moved out, to be let go when it is done.
    auto once = [work = std::move(work)]() mutable { return std::exchange(work, {})(); };
    state_->result = std::async(std::launch::deferred, std::move(once));
    enqueue([weak = std::weak_ptr(state_)] {
      if (const auto state = weak.lock()) state->runUnlessBegun();
    });
  }
  Task(Task&&) noexcept = default;
  ~Task() {
    if (state_ && state_->begun.test_and_set()) state_->result.wait();
  }

  bool isDone() const { return state_->result.wait_for(std::chrono::seconds(0)) == std::future_status::ready; }
  /// Does the work now, or returns at once if another thread has begun it.
  void runUnlessBegun() const { state_->runUnlessBegun(); }
  /// Throws what the work threw. Safe on several threads at once.
  decltype(auto) get() const {
    runUnlessBegun();
    return std::shared_future(state_->result).get();
  }

 private:
  struct Shared {
    void runUnlessBegun() {
      if (!begun.test_and_set()) std::shared_future(result).wait();
    }

    std::atomic_flag begun;
    std::shared_future<T> result;
  };

  std::shared_ptr<Shared> state_;
};

/// Calls work(0) to work(count - 1), starting them in order, on this thread and at most `threads` - 1 others.
/// After an exception no more are started, and it is thrown when the others have ended.
void forEachInParallel(std::size_t count, const std::function<void(std::size_t)>& work,
                       std::size_t threads = threadCount());

}  // namespace voxql
