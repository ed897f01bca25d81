#pragma once

#include <limits>
#include <memory>
#include <vector>

#include "device/device.hpp"
#include "ops/transfer/transfer.hpp"

namespace voxql {

/// A field that waits on the host while the device needs the room.
struct Resident {
  static constexpr std::size_t never = std::numeric_limits<std::size_t>::max();

  explicit Resident(Field held) : field(std::move(held)), bytes(field.buffer.bytes()) {}

  /// Has no buffer while it is spilled.
  Field field;
  std::size_t bytes;
  /// Kept once made, since a field never changes.
  std::unique_ptr<std::byte[]> hostCopy;
  /// The step of the current run that reads it next.
  std::size_t nextUse = never;
};

/// An input on the device.
struct ResidentImage {
  /// As it was given.
  ImageHeader header;
  /// None for a series.
  std::vector<std::shared_ptr<Resident>> channels;
  bool hadNonFinite = false;
  bool hadRounded = false;
  /// Equal only for images with the same voxels.
  std::uint64_t identity = 0;
  /// Of the session that holds it.
  std::uint64_t owner = 0;
  /// For a handle whose channels do not hold all of it: a series, wide integers or a palette's indices.
  Image copy;
};

/// A value of a run other than a number: a field, columns on the host, or a series on its way to a goal.
struct Held {
  std::shared_ptr<Resident> field;
  Columns columns;
  std::shared_ptr<Image> series;
};

/// Knows all of a session's fields, so that it can spill the one that is needed last.
class Residents {
 public:
  explicit Residents(Device& device) : device_(device) {}

  std::shared_ptr<Resident> adopt(Field field);
  /// Brings it back if it was spilled. It stays while the returned copy lives.
  Field fetch(Resident& resident);
  /// False if every field is in use or spilled already.
  bool spillOne();
  void forgetUses();

  std::uint64_t bytesSpilled() const { return bytesSpilled_; }

 private:
  Device& device_;
  std::vector<std::weak_ptr<Resident>> all_;
  std::size_t pruneAt_ = 64;
  std::uint64_t bytesSpilled_ = 0;
};

}  // namespace voxql
