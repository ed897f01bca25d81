#include "io/conversion.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/voxel_types.hpp"

namespace voxql::io {
namespace {

/// Converts each sample and counts those whose value changed.
template <typename To, typename Convert>
Image convertSamples(const Image& image, std::size_t& changed, Convert convert) {
  Image converted(image.grid(), voxelTypeOf<To>(), image.channels());
  withVoxelType(image.type(), [&]<typename From>(From) {
    // Only long double holds every 64-bit integer.
    using Exact = std::conditional_t<std::is_integral_v<From> && sizeof(From) == 8, long double, double>;
    std::size_t count = 0;
    std::ranges::transform(image.voxels<From>(), converted.voxels<To>().begin(), [&](From value) {
      const To result = convert(static_cast<double>(value));
      count += static_cast<Exact>(result) != static_cast<Exact>(value) ? 1 : 0;
      return result;
    });
    changed = count;
  });
  return converted;
}

template <typename T>
T intensityOf(const T* rgb) {
  const double grey = 0.2126 * rgb[0] + (0.7152 * rgb[1] + 0.0722 * rgb[2]);
  // The weights' rounding must not darken a grey.
  return rgb[0] == rgb[1] && rgb[1] == rgb[2] ? rgb[0] : static_cast<T>(grey);
}

}  // namespace

Image blackAndWhite(const Image& mask) {
  Image picture(mask.grid(), VoxelType::uint8);
  std::ranges::transform(mask.voxels<std::uint8_t>(), picture.voxels<std::uint8_t>().begin(),
                         [](std::uint8_t inside) { return inside != 0 ? 255 : 0; });
  return picture;
}

Image clampedToBytes(const Image& image, std::vector<std::string>& warnings) {
  std::size_t changed = 0;
  Image bytes = convertSamples<std::uint8_t>(
      image, changed, [](double value) { return static_cast<std::uint8_t>(value > 0 ? std::min(value, 255.0) : 0); });
  if (changed > 0) {
    warnings.push_back(fmt::format("{} values were clamped to 0..255 or truncated to fit a picture", changed));
  }
  return bytes;
}

Image roundedToFloats(const Image& image, std::vector<std::string>& warnings) {
  std::size_t changed = 0;
  Image floats = convertSamples<float>(image, changed, [](double value) { return static_cast<float>(value); });
  if (changed > 0) warnings.push_back(fmt::format("{} values were rounded to float32", changed));
  return floats;
}

Image withChannels(const Image& image, int channels, std::vector<std::string>& warnings) {
  const int had = image.channels();
  if (had == channels) return image;
  if (had % 2 == 0 && channels != 4) warnings.emplace_back("the alpha channel is not saved in this format");
  if (had >= 3 && channels == 1) warnings.emplace_back("the format has no colours, so the intensity was saved");
  Image converted(image.grid(), image.type(), channels);
  withVoxelType(image.type(), [&]<typename T>(T) {
    const T* from = image.voxels<T>().data();
    T* to = converted.voxels<T>().data();
    for (std::size_t voxel = 0; voxel < image.grid().voxelCount(); ++voxel, from += had, to += channels) {
      if (channels == 1) {
        to[0] = had >= 3 ? intensityOf(from) : from[0];
      } else {
        for (int colour = 0; colour < 3; ++colour) to[colour] = from[had >= 3 ? colour : 0];
        if (channels == 4) to[3] = from[had - 1];
      }
    }
  });
  return converted;
}

}  // namespace voxql::io
