#include "runtime/residents.hpp"

#include "core/system/address_space.hpp"

namespace voxql {

std::shared_ptr<Resident> Residents::adopt(Field field) {
  auto resident = std::make_shared<Resident>(std::move(field));
  if (all_.size() >= pruneAt_) {
    std::erase_if(all_, [](const std::weak_ptr<Resident>& known) { return known.expired(); });
    pruneAt_ = 2 * all_.size() + 64;
  }
  all_.push_back(resident);
  return resident;
}

Field Residents::fetch(Resident& resident) {
  if (resident.field.buffer) return resident.field;
  const Buffer restored = device_.allocate(resident.bytes);
  device_.write(restored, {resident.hostCopy.get(), resident.bytes});
  resident.field.buffer = restored;
  return resident.field;
}

bool Residents::spillOne() {
  std::shared_ptr<Resident> victim;
  for (const std::weak_ptr<Resident>& known : all_) {
    std::shared_ptr<Resident> resident = known.lock();
    if (!resident || !resident->field.buffer || resident->field.buffer.isShared()) continue;
    if (!victim || resident->nextUse > victim->nextUse) victim = std::move(resident);
  }
  if (!victim) return false;
  if (!victim->hostCopy) {
    const Reservation room(victim->bytes, "moving an image to the host");
    auto copy = std::make_unique_for_overwrite<std::byte[]>(victim->bytes);
    device_.read(victim->field.buffer, {copy.get(), victim->bytes}, 0);
    victim->hostCopy = std::move(copy);
    bytesSpilled_ += victim->bytes;
  }
  victim->field.buffer = {};
  return true;
}

void Residents::forgetUses() {
  for (const std::weak_ptr<Resident>& known : all_) {
    if (const std::shared_ptr<Resident> resident = known.lock()) resident->nextUse = Resident::never;
  }
}

}  // namespace voxql
