#pragma once

// Optional: the only header that needs ITK. libvoxql does not use it, so any ITK 5 will do.

#include <itkImage.h>
#include <itkNumericTraits.h>
#include <itkVectorImage.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>

#include "voxql/error.hpp"
#include "voxql/image.hpp"

namespace voxql {
namespace itk_detail {

template <typename ItkImage>
struct Traits {
  using Stored = typename ItkImage::InternalPixelType;
  using Channel = typename itk::NumericTraits<Stored>::ValueType;
  static constexpr unsigned dimension = ItkImage::ImageDimension;
  static constexpr unsigned axes = std::min(dimension, 3U);

  static_assert(std::is_same_v<ItkImage, itk::Image<Stored, dimension>> ||
                    std::is_same_v<ItkImage, itk::VectorImage<Stored, dimension>>,
                "voxql converts itk::Image and itk::VectorImage only");
  static_assert(dimension >= 2 && dimension <= 4, "voxql's images are 2D or 3D, and its series 4D");
};

/// A plain cast is undefined for a value that `To` cannot hold.
template <typename To, typename From>
To clampedCast(From value) {
  if constexpr (std::is_integral_v<To> && !std::is_same_v<To, From>) {
    using Limits = std::numeric_limits<To>;
    const auto wide = static_cast<long double>(value);
    if (std::isnan(wide)) return To{};
    if (wide <= static_cast<long double>(Limits::lowest())) return Limits::lowest();
    if (wide >= static_cast<long double>(Limits::max())) return Limits::max();
  }
  return static_cast<To>(value);
}

template <typename To, typename... From>
void copyVoxels(const Image& image, To* target) {
  const auto copyIfOfType = [&]<typename T>(T) {
    if (image.type() == voxelTypeOf<T>()) std::ranges::transform(image.voxels<T>(), target, clampedCast<To, T>);
  };
  (copyIfOfType(From{}), ...);
}

}  // namespace itk_detail

/// The buffered voxels of an itk::Image or itk::VectorImage, with their place and without a copy. It keeps them alive.
/// A 4D image is a series. Throws Error if the image was never updated.
template <typename ItkImage>
Image fromItk(const ItkImage* image) {
  using Traits = itk_detail::Traits<ItkImage>;
  if (image == nullptr || image->GetBufferPointer() == nullptr) {
    throw Error("the ITK image has no voxels; call Update() on its source first");
  }
  const auto region = image->GetBufferedRegion();
  itk::Point<double, Traits::dimension> origin;
  image->TransformIndexToPhysicalPoint(region.GetIndex(), origin);

  Grid grid{Traits::axes};
  for (unsigned axis = 0; axis < Traits::axes; ++axis) {
    grid.size[axis] = region.GetSize(axis);
    grid.spacing[axis] = image->GetSpacing()[axis];
    grid.origin[axis] = origin[axis];
    for (unsigned row = 0; row < Traits::axes; ++row) grid.direction[3 * row + axis] = image->GetDirection()(row, axis);
  }
  const auto owner = std::make_shared<typename ItkImage::PixelContainerConstPointer>(image->GetPixelContainer());
  const std::size_t frames = Traits::dimension == 4 ? region.GetSize(Traits::dimension - 1) : 1;
  return Image::view(image->GetBufferPointer(), grid, voxelTypeOf<typename Traits::Channel>(),
                     static_cast<int>(image->GetNumberOfComponentsPerPixel()), owner, frames)
      .withNotes({.placed = true});
}

template <typename ItkImage>
Image fromItk(const itk::SmartPointer<ItkImage>& image) {
  return fromItk(image.GetPointer());
}

/// A copy as an itk::Image or itk::VectorImage, with its geometry. Values are clamped to the pixel type's range and
/// truncated, and a mask stays 0 and 1. Throws Error if the channels differ, or if the type has too few dimensions.
template <typename ItkImage>
typename ItkImage::Pointer toItk(const Image& image) {
  using Traits = itk_detail::Traits<ItkImage>;
  const Grid grid = Traits::dimension == 2 ? image.grid().squeezed() : image.grid();
  if (image.empty()) throw Error("an empty image cannot become an ITK image");
  if (image.frames() > 1 && Traits::dimension < 4) throw Error("a series needs a 4D ITK image; or convert each frame");
  if (grid.dimension > static_cast<int>(Traits::dimension)) throw Error("a 3D image cannot become a 2D ITK image");
  auto copy = ItkImage::New();
  copy->SetNumberOfComponentsPerPixel(static_cast<unsigned>(image.channels()));
  if (static_cast<int>(copy->GetNumberOfComponentsPerPixel()) != image.channels()) {
    throw Error("the image has " + std::to_string(image.channels()) + " channels, and the ITK pixel type has " +
                std::to_string(copy->GetNumberOfComponentsPerPixel()));
  }

  typename ItkImage::SizeType size;
  size.Fill(image.frames());
  typename ItkImage::SpacingType spacing = copy->GetSpacing();
  typename ItkImage::PointType origin = copy->GetOrigin();
  typename ItkImage::DirectionType direction = copy->GetDirection();
  for (unsigned axis = 0; axis < Traits::axes; ++axis) {
    size[axis] = grid.size[axis];
    spacing[axis] = grid.spacing[axis];
    origin[axis] = grid.origin[axis];
    for (unsigned row = 0; row < Traits::axes; ++row) direction(row, axis) = grid.direction[3 * row + axis];
  }
  // A slice that leaves the x-y plane has no direction in two dimensions.
  if (Traits::dimension == 2 && std::hypot(grid.direction[6], grid.direction[7]) > 1e-6) direction.SetIdentity();

  copy->SetRegions(size);
  copy->SetSpacing(spacing);
  copy->SetOrigin(origin);
  copy->SetDirection(direction);
  copy->Allocate();
  using Channel = typename Traits::Channel;
  itk_detail::copyVoxels<Channel, std::uint8_t, std::int8_t, std::uint16_t, std::int16_t, std::uint32_t, std::int32_t,
                         std::uint64_t, std::int64_t, float, double>(
      image, reinterpret_cast<Channel*>(copy->GetBufferPointer()));
  return copy;
}

}  // namespace voxql
