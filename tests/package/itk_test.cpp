#include "support/itk_prelude.hpp"
// The prelude comes first.
#include "voxql/itk.hpp"

#include <doctest/doctest.h>
#include <itkRGBPixel.h>

#include <array>
#include <numeric>

namespace voxql {
namespace {

using ItkVolume = itk::Image<std::int16_t, 3>;
using ItkPicture = itk::Image<itk::RGBPixel<std::uint8_t>, 2>;

/// Turned about z, and buffered from an index other than zero.
ItkVolume::Pointer turnedVolume() {
  auto volume = ItkVolume::New();
  volume->SetRegions(ItkVolume::RegionType({{2, 0, 1}}, {{4, 3, 2}}));
  volume->SetSpacing(std::array{0.5, 1.0, 3.0}.data());
  volume->SetOrigin(std::array{10.0, 20.0, 30.0}.data());
  ItkVolume::DirectionType direction;
  direction(0, 1) = -1;
  direction(1, 0) = direction(2, 2) = 1;
  volume->SetDirection(direction);
  volume->Allocate();
  std::iota(volume->GetBufferPointer(), volume->GetBufferPointer() + 24, -5);
  return volume;
}

TEST_CASE("an ITK volume keeps its voxels and its place, and they outlive it") {
  const Image image = fromItk(turnedVolume());
  CHECK(image.grid() == Grid{3, {4, 3, 2}, {0.5, 1, 3}, {10, 21, 33}, {0, -1, 0, 1, 0, 0, 0, 0, 1}});
  CHECK(image.voxels<std::int16_t>()[23] == 18);

  const ItkVolume::Pointer copy = toItk<ItkVolume>(image);
  CHECK(fromItk(copy).grid() == image.grid());
  CHECK(copy->GetPixel({{1, 2, 1}}) == turnedVolume()->GetPixel({{3, 2, 2}}));
}

TEST_CASE("values are clamped to the ITK pixel type") {
  const std::array<float, 6> values{-1e9F, 1e9F, NAN, 7.9F, -7.9F, 0};
  const Image copy = fromItk(toItk<ItkVolume>(Image::view(values.data(), Grid::plane(3, 2))));
  CHECK(std::ranges::equal(copy.voxels<std::int16_t>(), std::array{-32768, 32767, 0, 7, -7, 0}));
}

TEST_CASE("colour pixels keep their channels") {
  const std::array<std::uint8_t, 6> values{1, 2, 3, 4, 5, 6};
  const ItkPicture::Pointer picture = toItk<ItkPicture>(Image::view(values.data(), Grid::volume(2, 1, 1), 3));
  CHECK(picture->GetPixel({{1, 0}}).GetGreen() == 5);
  CHECK(fromItk(picture).channels() == 3);
  CHECK(fromItk(picture).grid() == Grid::plane(2, 1));
}

TEST_CASE("an ITK image has a place, even at the origin") {
  const std::array<std::int16_t, 2> values{1, 2};
  CHECK(fromItk(toItk<ItkVolume>(Image::view(values.data(), Grid::plane(2, 1)))).notes().placed == true);
}

TEST_CASE("a 4D image is a series, and a vector image has any number of channels") {
  std::array<float, 30> values{};
  std::iota(values.begin(), values.end(), 0.0F);
  const Grid grid{3, {3, 1, 2}, {0.5, 1, 3}, {10, 21, 33}, {0, -1, 0, 1, 0, 0, 0, 0, 1}};
  const Image series = Image::view(values.data(), grid, VoxelType::float32, 1, {}, 5);
  CHECK_THROWS_AS(toItk<ItkVolume>(series), Error);

  const auto inTime = toItk<itk::Image<float, 4>>(series);
  CHECK(inTime->GetPixel({{2, 0, 1, 3}}) == 23);
  CHECK(fromItk(inTime).frames() == 5);
  CHECK(fromItk(inTime).grid() == grid);

  const auto vectors = toItk<itk::VectorImage<float, 3>>(series.framesAsChannels());
  CHECK(vectors->GetPixel({{2, 0, 1}})[3] == 23);
  CHECK(fromItk(vectors).channels() == 5);
  CHECK(fromItk(vectors).voxels<float>()[28] == 23);
  CHECK_FALSE(series.framesAsChannels().notes().hasColours);
}

TEST_CASE("what does not fit is refused") {
  CHECK_THROWS_AS(fromItk(ItkVolume::New()), Error);
  CHECK_THROWS_AS(toItk<ItkVolume>(Image()), Error);
  CHECK_THROWS_AS(toItk<ItkPicture>(Image(Grid::volume(2, 2, 2), VoxelType::uint8, 3)), Error);
  CHECK_THROWS_AS(toItk<ItkPicture>(Image(Grid::plane(2, 2), VoxelType::uint8)), Error);
}

}  // namespace
}  // namespace voxql
