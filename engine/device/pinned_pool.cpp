#include "device/pinned_pool.hpp"

#include <algorithm>

namespace voxql {

PinnedPool::~PinnedPool() {
  releaseIdleUntil(0);
  queue_.finish();
}

void PinnedPool::releaseIdleUntil(std::size_t held) {
  blocks_.remove_if([&](const Block& block) {
    if (block.lent || held_ <= held) return false;
    queue_.enqueueUnmapMemObject(block.memory, block.start);
    queue_.flush();
    held_ -= block.bytes;
    return true;
  });
}

std::shared_ptr<std::byte> PinnedPool::lend(Blocks::iterator block) {
  block->lent = true;
  return {block->start, [pool = shared_from_this(), block](std::byte*) {
            const std::lock_guard lock(pool->mutex_);
            block->lent = false;
          }};
}

std::shared_ptr<std::byte> PinnedPool::take(std::size_t bytes) {
  std::unique_lock lock(mutex_);
  const auto fit = std::ranges::find_if(
      blocks_, [bytes](const Block& block) { return !block.lent && block.bytes >= bytes && block.bytes <= 2 * bytes; });
  if (fit != blocks_.end()) return lend(fit);
  // Pinned pages cannot be swapped out, so leave the rest of the machine room.
  constexpr std::size_t mostPinnedBytes = std::size_t{2} << 30;
  if (bytes > mostPinnedBytes / 4) return nullptr;
  releaseIdleUntil(mostPinnedBytes - bytes);
  if (held_ + bytes > mostPinnedBytes) return nullptr;
  held_ += bytes;

  // Pinning takes milliseconds, during which other threads may reuse blocks.
  lock.unlock();
  cl_int status = CL_SUCCESS;
  Block block{cl::Buffer(context_, CL_MEM_ALLOC_HOST_PTR, bytes, nullptr, &status), nullptr, bytes};
  if (status == CL_SUCCESS) {
    block.start =
        static_cast<std::byte*>(queue_.enqueueMapBuffer(block.memory, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes));
  }
  lock.lock();
  if (block.start != nullptr) return lend(blocks_.insert(blocks_.end(), std::move(block)));
  held_ -= bytes;
  return nullptr;
}

bool PinnedPool::holds(const void* address) const {
  const std::lock_guard lock(mutex_);
  return std::ranges::any_of(blocks_, [address](const Block& block) {
    return !std::less<const void*>()(address, block.start) &&
           std::less<const void*>()(address, block.start + block.bytes);
  });
}

}  // namespace voxql
