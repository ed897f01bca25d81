#include <numeric>

#include "io/compression.hpp"
#include "io/readers.hpp"
#include "io/tiff/tiff_stack.hpp"

namespace voxql::io {
namespace {

/// The pages that are not thumbnails or masks.
std::vector<std::size_t> fullTiffPages(Bytes contents) {
  TiffFile tiff(contents);
  std::vector<std::size_t> pages;
  for (std::size_t page = 0; page == 0 || tiff.nextPage(); ++page) {
    if ((tiff.tag<std::uint32_t>(TIFFTAG_SUBFILETYPE) & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) == 0)
      pages.push_back(page);
  }
  if (pages.empty()) refuse("it holds only thumbnails or masks");
  return pages;
}

/// A microscope's spacing is seldom a whole number of dots to the inch, or one of the usual ones put in centimetres.
bool hasPrintResolution(const TiffStack& stack) {
  if (stack.spacing[0] != stack.millimetresPerResolutionUnit / stack.resolution[0] &&
      stack.spacing[0] != millimetresPerInch / stack.resolution[0]) {
    return false;
  }
  const double dotsPerInch = millimetresPerInch / stack.spacing[0];
  if (stack.millimetresPerResolutionUnit != 10) return std::abs(dotsPerInch - std::round(dotsPerInch)) < 0.01;
  return std::ranges::any_of(std::array{72, 96, 150, 300, 600},
                             [&](int usual) { return std::abs(dotsPerInch - usual) < 0.05; });
}

TiffStack describedStack(TiffFile& tiff, Bytes contents, const std::string& fileName, ReadContext& context) {
  const std::vector<std::size_t> pages = fullTiffPages(contents);
  tiff.turnTo(pages.front());
  TiffStack stack(tiff, pages);
  if (!readImageJDescription(stack, context) && !readOmeDescription(stack, fileName, context) &&
      !readTifffileDescription(stack)) {
    stack.sizes = {1, pages.size(), 1};
    stack.layOut("Z");
  }
  if (hasPrintResolution(stack)) warnOfPrintResolution(stack.spacing[0], context.warnings);
  return stack;
}

/// The shape of the samples, before a palette or a calibration.
Shape storedTiffShape(const TiffStack& stack, const TiffPage& page, ReadContext& context) {
  const auto [channels, slices, frames] = stack.sizes;
  Grid grid = Grid::volume(page.width, page.height, slices);
  grid.spacing = {stack.spacing[0], stack.spacing[1], slices > 1 ? stack.spacing[2] : 1};
  if (page.isTransposed()) {
    std::swap(grid.size[0], grid.size[1]);
    std::swap(grid.spacing[0], grid.spacing[1]);
  }
  mendGeometry(grid, context.warnings);
  Shape shape(grid, page.sampleType(), channels * page.samples, frames);
  if (channels > 1 || (stack.holdsStains && page.samples > 1 && page.colours != PHOTOMETRIC_RGB)) {
    shape.notes.hasColours = false;
  }
  return shape;
}

void calibrate(const std::vector<double>& polynomial, const Image& stored, Image& image) {
  std::vector<float> table(std::size_t{1} << 8 * sizeOf(stored.type()));
  for (std::size_t value = 0; value < table.size(); ++value) {
    const auto step = [value](double sum, double factor) { return sum * static_cast<double>(value) + factor; };
    table[value] = static_cast<float>(std::accumulate(polynomial.rbegin(), polynomial.rend(), 0.0, step));
  }
  const Bytes entries(reinterpret_cast<const char*>(table.data()), table.size() * sizeof(float));
  paint(bytesOf(stored), stored.type(), entries, sizeof(float), roomOf(image).data());
}

}  // namespace

bool isTiff(Bytes start) {
  using namespace std::string_view_literals;
  const Bytes magic = start.substr(0, 4);
  return magic == "II*\0"sv || magic == "MM\0*"sv || magic == "II+\0"sv || magic == "MM\0+"sv;
}

Image readTiff(const OpenFile& file, ReadContext& context) {
  const ByteBuffer contents = file.readFrom(0);
  TiffFile tiff(contents.bytes());
  const TiffStack stack = describedStack(tiff, contents.bytes(), file.path().filename(), context);
  const std::size_t firstPage = stack.planes.begin()->first;
  tiff.turnTo(firstPage);
  const TiffPage first(tiff);
  const Shape storedShape = storedTiffShape(stack, first, context);
  const bool packed = tiff.tag<std::uint16_t>(TIFFTAG_COMPRESSION) != COMPRESSION_NONE;
  requireRoomFor(storedShape.sampleCount(), file.size(), packed ? 1 << 16 : 8);

  // A palette only says how to show the values of a stain, or calibrated ones.
  const bool calibrated = !stack.calibration.empty();
  const bool painted = first.hasPalette() && stack.sizes[0] == 1 && !calibrated;
  Shape shape = storedShape;
  if (calibrated) shape.type = VoxelType::float32;
  Image stored = painted ? shape.usePalette(3) : calibrated ? storedShape.image() : Image();
  Image image = context.newImage(shape);
  if (stored.empty()) stored = image;

  const std::size_t area = first.width * first.height;
  const std::size_t sampleBytes = first.samples * sizeOf(first.sampleType());
  const std::size_t pixelBytes = stack.sizes[0] * sampleBytes;
  for (const auto& [number, position] : stack.planes) {
    const bool followsFirst = stack.pages.size() == 1;
    if (!followsFirst) tiff.turnTo(number);
    TiffPage page(tiff);
    TiffPage alike = first;
    if (page.isTransposed() == first.isTransposed()) alike.orientation = page.orientation;
    if (page != alike) refuse("page {} is of another size or type than the first", number + 1);
    // ImageJ calibrates the values as they are stored.
    if (calibrated) page.colours = PHOTOMETRIC_MINISBLACK;
    const auto [channel, slice, frame] = position;
    const std::size_t firstPixel = (frame * stack.sizes[1] + slice) * area;
    const Room pixels = roomOf(stored).subspan(firstPixel * pixelBytes, area * pixelBytes);
    readTiffPage(tiff, page, followsFirst ? (number - firstPage) * area * sampleBytes : 0,
                 &pixels[channel * sampleBytes], static_cast<std::ptrdiff_t>(pixelBytes));
    if (painted)
      paint({pixels.data(), pixels.size()}, stored.type(), tiffPalette(tiff, page), 3, &roomOf(image)[3 * firstPixel]);
  }
  if (calibrated) calibrate(stack.calibration, stored, image);
  return image;
}

}  // namespace voxql::io
