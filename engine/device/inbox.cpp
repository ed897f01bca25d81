#include "device/inbox.hpp"

#include <algorithm>

namespace voxql {

Inbox::Slot* Inbox::take(std::size_t bytes) {
  const std::lock_guard lock(mutex_);
  auto slot = std::ranges::find_if(slots_, [bytes](const Slot& one) { return !one.isTaken && one.capacity >= bytes; });
  if (slot == slots_.end()) {
    slots_.remove_if([](const Slot& one) { return !one.isTaken; });
    std::uint64_t held = bytes;
    for (const Slot& one : slots_) held += one.capacity;
    if (held > budget_) return nullptr;
    cl_int status = CL_SUCCESS;
    const cl::Buffer memory(context_, CL_MEM_READ_WRITE, bytes, nullptr, &status);
    if (status != CL_SUCCESS) return nullptr;
    slot = slots_.insert(slots_.end(), {memory, bytes});
  }
  slot->isTaken = true;
  return &*slot;
}

std::shared_ptr<void> Inbox::send(std::span<const std::byte> bytes) {
  Slot* const slot = take(bytes.size());
  if (slot == nullptr) return nullptr;
  std::shared_ptr<void> ticket(slot, [this](Slot* used) {
    const std::lock_guard lock(mutex_);
    used->isTaken = false;
    used->bytes = {};
  });
  if (queue_.enqueueWriteBuffer(slot->memory, CL_TRUE, 0, bytes.size(), bytes.data()) != CL_SUCCESS) return nullptr;
  // A blocking write frees the source, but only this makes the result visible to another queue.
  if (queue_.finish() != CL_SUCCESS) return nullptr;
  const std::lock_guard lock(mutex_);
  slot->bytes = bytes;
  return ticket;
}

bool Inbox::deliver(std::span<const std::byte> bytes, const Buffer& target, const cl::CommandQueue& queue) {
  const std::lock_guard lock(mutex_);
  const auto slot = std::ranges::find_if(slots_, [bytes](const Slot& one) {
    return one.bytes.data() == bytes.data() && one.bytes.size() == bytes.size();
  });
  if (slot == slots_.end()) return false;
  requireSuccess(queue.enqueueCopyBuffer(slot->memory, cl::Buffer(target.memory(), true), 0, 0, bytes.size()),
                 "copy to the device");
  // Another run may have sent them, and give the slot up at any time.
  requireSuccess(queue.finish(), "finish a copy");
  return true;
}

}  // namespace voxql
