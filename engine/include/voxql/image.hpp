#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <type_traits>

#include "voxql/export.hpp"

namespace voxql {

enum class VoxelType { uint8, int8, uint16, int16, uint32, int32, uint64, int64, float32, float64 };

VOXQL_API std::size_t sizeOf(VoxelType type);

template <typename T>
constexpr VoxelType voxelTypeOf() {
  static_assert(std::is_arithmetic_v<T> && sizeof(T) <= 8);
  using enum VoxelType;
  if (std::is_floating_point_v<T>) return sizeof(T) == 4 ? float32 : float64;
  if (std::is_signed_v<T>) return sizeof(T) == 1 ? int8 : sizeof(T) == 2 ? int16 : sizeof(T) == 4 ? int32 : int64;
  return sizeof(T) == 1 ? uint8 : sizeof(T) == 2 ? uint16 : sizeof(T) == 4 ? uint32 : uint64;
}

/// Where voxels lie, in mm and in ITK's LPS space. A 2D grid has size[2] == 1, and keeps its place in 3D space.
struct VOXQL_API Grid {
  int dimension = 3;
  std::array<std::size_t, 3> size{1, 1, 1};
  std::array<double, 3> spacing{1, 1, 1};
  std::array<double, 3> origin{0, 0, 0};
  /// Row by row; column k is the direction of axis k.
  std::array<double, 9> direction{1, 0, 0, 0, 1, 0, 0, 0, 1};

  static Grid plane(std::size_t width, std::size_t height) { return {2, {width, height, 1}}; }
  static Grid volume(std::size_t width, std::size_t height, std::size_t depth) { return {3, {width, height, depth}}; }

  std::size_t voxelCount() const { return size[0] * size[1] * size[2]; }
  /// A 3D grid with an axis of size 1 as the 2D grid of its other axes; any other grid as it is.
  Grid squeezed() const;

  bool operator==(const Grid&) const = default;
};

/// Gives uninitialised memory for an image of this grid, type and number of channels.
using ImageAllocator = std::function<std::shared_ptr<std::byte>(const Grid&, VoxelType, int)>;

/// One of the two places that a NIfTI file gives its voxels. A code of 0 says that the file has none.
struct NiftiForm {
  int code = 0;
  /// With the image's sizes and order of axes. Its spacing is the form's own, and its axes may be sheared.
  Grid grid;
  /// The unit in which the file states it, which some viewers pass over. The grid is in mm.
  double millimetresPerUnit = 1;

  bool operator==(const NiftiForm&) const = default;
};

class Image;

/// What is known of an image beyond its grid.
struct ImageNotes {
  /// Whether the grid says where the voxels lie in the patient. If unset, it does unless its origin and direction
  /// are the default ones.
  std::optional<bool> placed;
  /// Those of the NIfTI file that the grid came from, which a NIfTI save carries.
  NiftiForm sform, qform;
  /// False where the channels are stains or a network's outputs, which have no brightness together.
  bool hasColours = true;
  /// For a picture with a palette, whose voxels are its colours.
  std::shared_ptr<const Image> paletteIndices;
  /// Whether it is saved as a series even if it has just one frame.
  bool isList = false;
};

/// Voxels in host memory: channels vary fastest, then x, y, z and the frames of a series. Copies share the voxels.
class VOXQL_API Image {
 public:
  Image() = default;
  /// New, uninitialised voxels. Throws Error for an empty grid, a bad spacing or a size past a limit.
  Image(const Grid& grid, VoxelType type, int channels = 1, const ImageAllocator& allocate = {});

  /// The same for a series.
  static Image series(std::size_t frames, const Grid& grid, VoxelType type, int channels = 1);

  /// The caller's voxels, which voxql only reads and which must outlive the image unless `owner` keeps them.
  static Image view(const void* voxels, const Grid& grid, VoxelType type, int channels = 1,
                    const std::shared_ptr<const void>& owner = {}, std::size_t frames = 1);
  template <typename T>
  static Image view(const T* voxels, const Grid& grid, int channels = 1) {
    return view(voxels, grid, voxelTypeOf<T>(), channels);
  }

  const Grid& grid() const { return grid_; }
  VoxelType type() const { return type_; }
  int channels() const { return channels_; }
  /// More than 1 for a series.
  std::size_t frames() const { return frames_; }
  const ImageNotes& notes() const { return notes_; }
  bool empty() const { return !voxels_; }
  /// Whether this is a mask: uint8 voxels of 0 and 1.
  bool isMask() const { return mask_; }

  /// The same voxels, marked as a mask for writeImage. RunOptions::masks binds one as a mask.
  Image asMask() const;
  /// The same voxels on another grid with as many, and without the notes on the old one's place.
  Image withGrid(const Grid& grid) const;
  Image withNotes(ImageNotes notes) const;
  /// One frame of a series, which shares its voxels.
  Image frame(std::size_t index) const;
  /// A copy with a channel for each frame, for voxels whose channels come first, as in a network's output.
  /// They are not colours. Throws Error if it has several channels already.
  Image framesAsChannels() const;

  std::size_t byteCount() const { return empty() ? 0 : frames_ * grid_.voxelCount() * channels_ * sizeOf(type_); }
  const std::byte* data() const { return voxels_.get(); }
  std::byte* data() { return voxels_.get(); }

  /// Throws Error unless T is the voxel type.
  template <typename T>
  std::span<const T> voxels() const {
    requireType(voxelTypeOf<T>());
    return {reinterpret_cast<const T*>(data()), byteCount() / sizeof(T)};
  }
  template <typename T>
  std::span<T> voxels() {
    requireType(voxelTypeOf<T>());
    return {reinterpret_cast<T*>(data()), byteCount() / sizeof(T)};
  }

 private:
  Image(std::size_t frames, const Grid& grid, VoxelType type, int channels, const ImageAllocator& allocate);
  void requireType(VoxelType type) const;

  Grid grid_;
  VoxelType type_ = VoxelType::uint8;
  int channels_ = 1;
  bool mask_ = false;
  std::shared_ptr<std::byte> voxels_;
  std::size_t frames_ = 1;
  ImageNotes notes_;
};

}  // namespace voxql
