#pragma once

#include <memory>
#include <mutex>
#include <optional>

#include "core/memory.hpp"
#include "device/device.hpp"
#include "ops/transfer/packed_mask.hpp"
#include "runtime/residents.hpp"
#include "runtime/result_cache.hpp"
#include "voxql/session.hpp"

namespace voxql {

/// The same image in memory of its own.
Image copyOf(const Image& image);

/// An image that has left the device. A mask may have left as bits, so that its voxels can be filled in on another
/// thread.
struct Download {
  /// To be called once.
  Image filled() const;

  Image image;
  std::shared_ptr<const PackedMask> bits;
};

/// What a session holds once its device has started.
class Engine {
 public:
  explicit Engine(const SessionOptions& options);

  /// Puts an image on the device. With `recognise`, one whose voxels are already there gets that one's identity.
  std::shared_ptr<ResidentImage> upload(const Image& image, bool recognise);
  /// The same for an ImageHandle, which may also be a series.
  std::shared_ptr<ResidentImage> keep(const Image& image);
  /// With `canWait`, the voxels are not needed at once.
  Download download(const Grid& grid, std::span<const std::shared_ptr<Resident>> channels, ValueKind kind,
                    bool canWait = false);
  /// Throws Error unless this engine uploaded it.
  void requireOwn(const ResidentImage& image) const;
  /// Pinned where that can be had. Safe on any thread.
  std::shared_ptr<std::byte> hostMemory(const Grid& grid, VoxelType type, int channels);

  /// Held by whoever uses the device.
  std::mutex turn;
  Device device;
  Residents residents;
  ResultCache cache;
  const bool cachesResults;

 private:
  bool haveSameVoxels(const ResidentImage& a, const ResidentImage& b);

  std::uint64_t id_;
};

}  // namespace voxql
