#include "cohort/threads.hpp"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <system_error>

namespace voxql::cohort {
namespace {

constexpr std::size_t decodedBudget = std::size_t{2} << 30;
constexpr std::size_t unwrittenBudget = std::size_t{512} << 20;

}  // namespace

std::size_t workerCount() {
  cpu_set_t allowed;
  const bool known = ::sched_getaffinity(0, sizeof allowed, &allowed) == 0;
  return std::clamp<std::size_t>(known ? CPU_COUNT(&allowed) : std::thread::hardware_concurrency(), 3, 32);
}

void forEachInParallel(std::size_t count, const std::function<void(std::size_t)>& task) {
  std::atomic<std::size_t> next = 0;
  std::atomic_flag failed;
  std::exception_ptr failure;
  const auto work = [&] {
    try {
      for (std::size_t index = next++; index < count && !failed.test(); index = next++) task(index);
    } catch (...) {
      if (!failed.test_and_set()) failure = std::current_exception();
    }
  };
  {
    std::vector<std::jthread> threads;
    try {
      for (std::size_t left = std::min(count, workerCount()); left > 1; --left) threads.emplace_back(work);
    } catch (const std::system_error&) {
      // Fewer threads do the same work.
    }
    work();
  }
  if (failure) std::rethrow_exception(failure);
}

WriterPool::~WriterPool() {
  const std::scoped_lock guard(mutex_);
  closing_ = true;
  submitted_.notify_all();
}

std::future<void> WriterPool::submit(std::size_t bytes, std::function<void()> task) {
  std::unique_lock guard(mutex_);
  finished_.wait(guard, [&] { return heldBytes_ == 0 || heldBytes_ + bytes <= unwrittenBudget; });
  if (threads_.size() < mostThreads_) threads_.emplace_back([this] { serve(); });
  heldBytes_ += bytes;
  submitted_.notify_one();
  return queue_.emplace_back(Task{bytes, std::move(task)}).done.get_future();
}

void WriterPool::serve() {
  std::unique_lock guard(mutex_);
  while (true) {
    submitted_.wait(guard, [this] { return closing_ || !queue_.empty(); });
    if (queue_.empty()) return;
    Task task = std::move(queue_.front());
    queue_.pop_front();
    guard.unlock();
    task.work();
    task.work = nullptr;
    task.done.set_value();
    guard.lock();
    heldBytes_ -= task.bytes;
    finished_.notify_all();
  }
}

MemoryGate::Pass::Pass(MemoryGate& gate) : gate_(gate) {
  std::unique_lock guard(gate.mutex_);
  gate.changed_.wait(guard, [&gate] {
    return gate.passes_ == 0 || (gate.caseBytes_ > 0 && (gate.passes_ + 1) * gate.caseBytes_ <= decodedBudget);
  });
  ++gate.passes_;
}

MemoryGate::Pass::~Pass() {
  const std::scoped_lock guard(gate_.mutex_);
  --gate_.passes_;
  // One huge case holds the next ones back only for a while.
  if (bytes_ > 0) gate_.caseBytes_ = std::max(bytes_, gate_.caseBytes_ - gate_.caseBytes_ / 16);
  gate_.changed_.notify_all();
}

void MemoryGate::Pass::noteAllocation(std::size_t bytes) {
  const std::scoped_lock guard(gate_.mutex_);
  bytes_ += bytes;
  gate_.caseBytes_ = std::max(gate_.caseBytes_, bytes_);
  gate_.changed_.notify_all();
}

}  // namespace voxql::cohort
