#pragma once

#include <algorithm>
#include <condition_variable>
#include <mutex>

namespace voxql::cohort {

/// Lets only so many cases decode at once as fit a budget of memory, going by the size of recent ones.
/// A case is never made to wait once it has begun, since it may then hold a reader's lock.
class MemoryGate {
 public:
  /// One case's leave to decode, until it is destroyed.
  class Permit {
   public:
    explicit Permit(MemoryGate& gate) : gate_(gate) {
      std::unique_lock guard(gate.mutex_);
      gate.changed_.wait(guard, [&gate] { return gate.hasRoom(); });
      ++gate.permits_;
    }
    Permit(const Permit&) = delete;
    Permit& operator=(const Permit&) = delete;
    ~Permit() {
      const std::scoped_lock guard(gate_.mutex_);
      --gate_.permits_;
      // One huge case holds the next ones back only for a while.
      if (bytes_ > 0) gate_.caseBytes_ = std::max(bytes_, gate_.caseBytes_ - gate_.caseBytes_ / 16);
      gate_.changed_.notify_all();
    }

    void noteAllocation(std::size_t bytes) {
      const std::scoped_lock guard(gate_.mutex_);
      gate_.caseBytes_ = std::max(gate_.caseBytes_, bytes_ += bytes);
      gate_.changed_.notify_all();
    }

   private:
    MemoryGate& gate_;
    std::size_t bytes_ = 0;
  };

 private:
  static constexpr std::size_t budget = std::size_t{2} << 30;

  bool hasRoom() const { return permits_ == 0 || (caseBytes_ > 0 && (permits_ + 1) * caseBytes_ <= budget); }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::size_t permits_ = 0;
  /// What one case is expected to hold; 0 until a header has been read.
  std::size_t caseBytes_ = 0;
};

}  // namespace voxql::cohort
