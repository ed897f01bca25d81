#pragma once

#include "io/dicom/stack.hpp"

namespace voxql::io {

/// Turns the slices of a stack into voxels.
class DicomPixels {
 public:
  /// Refuses slices whose pixels are of an unknown kind, or of several kinds.
  explicit DicomPixels(const DicomStack& stack);

  /// Every volume of the stack, with zeros where it has no slice.
  Image readAll(ReadContext& context) const;
  /// On any thread.
  void read(const DicomSlice& slice, Room voxels) const;

  VoxelType type() const;
  std::size_t sliceBytes() const { return pixelCount() * channels() * sizeOf(type()); }

 private:
  /// How a file stores its pixels.
  struct PixelFormat {
    explicit PixelFormat(const DicomFile& file);
    bool operator==(const PixelFormat&) const = default;

    bool hasPalette() const { return colours == "PALETTE COLOR"; }
    VoxelType type() const;

    bool isFloat, isSigned;
    unsigned samples, bits;
    Bytes colours;
  };

  std::size_t pixelCount() const { return stack_.grid.size[0] * stack_.grid.size[1]; }
  std::size_t channels() const { return storage_.hasPalette() ? 3 : storage_.samples; }
  template <typename T>
  void convert(const DicomSlice& slice, std::span<T> samples, bool isYbr, Room voxels) const;

  const DicomStack& stack_;
  PixelFormat storage_;
  bool scaled_ = false;
};

}  // namespace voxql::io
