#include <fmt/format.h>
#include <sys/mman.h>
#include <tiffio.h>
#include <unistd.h>

#include "samples/samples.hpp"

namespace voxql::test {
namespace {

/// Pages of 5x4 pixels.
struct TiffRecipe {
  VoxelType type = VoxelType::uint8;
  /// For samples that are packed more tightly than their type.
  std::size_t bits = 0;
  std::size_t samples = 1;
  std::map<std::uint32_t, int> tags;
  bool tiled = false;
  const char* mode = "w";
  std::string description;

  int tag(std::uint32_t number) const { return tags.contains(number) ? tags.at(number) : 0; }
};

void describeTiffPage(TIFF* tiff, const TiffRecipe& recipe) {
  const bool isSigned = static_cast<int>(recipe.type) % 2 == 1;
  TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, 5);
  TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, 4);
  TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, static_cast<int>(recipe.samples));
  TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, static_cast<int>(recipe.bits > 0 ? recipe.bits : 8 * sizeOf(recipe.type)));
  TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT,
               recipe.type >= VoxelType::float32 ? SAMPLEFORMAT_IEEEFP
               : isSigned                        ? SAMPLEFORMAT_INT
                                                 : SAMPLEFORMAT_UINT);
  TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, recipe.samples == 3 ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK);
  TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
  TIFFSetField(tiff, TIFFTAG_RESOLUTIONUNIT, RESUNIT_CENTIMETER);
  TIFFSetField(tiff, TIFFTAG_XRESOLUTION, 20.0);
  TIFFSetField(tiff, TIFFTAG_YRESOLUTION, 5.0);
  TIFFSetField(tiff, recipe.tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP, recipe.tiled ? 16 : 3);
  if (recipe.tiled) TIFFSetField(tiff, TIFFTAG_TILEWIDTH, 16);
  if (!recipe.description.empty()) TIFFSetField(tiff, TIFFTAG_IMAGEDESCRIPTION, recipe.description.c_str());
  for (const auto& [number, value] : recipe.tags) TIFFSetField(tiff, number, value);
  if (recipe.tag(TIFFTAG_PHOTOMETRIC) != PHOTOMETRIC_PALETTE) return;
  std::array<std::vector<std::uint16_t>, 3> palette;
  for (int index = 0; index < 16; ++index) {
    const Values colour = paletteColours({static_cast<double>(index)});
    for (std::size_t at = 0; at < 3; ++at) palette[at].push_back(static_cast<std::uint16_t>(colour[at] * 257));
  }
  TIFFSetField(tiff, TIFFTAG_COLORMAP, palette[0].data(), palette[1].data(), palette[2].data());
}

void writeTiffPage(TIFF* tiff, const TiffRecipe& recipe, const Values& page) {
  const std::size_t planes = recipe.tag(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE ? recipe.samples : 1;
  const Values values = planesOf(page, planes);
  const std::ptrdiff_t width = std::ssize(page) / 4 / static_cast<std::ptrdiff_t>(planes);
  std::string tile;
  for (int row = 0; row * width < std::ssize(values); ++row) {
    Values samples(values.begin() + row * width, values.begin() + (row + 1) * width);
    if (recipe.tiled) samples.resize(16 * recipe.samples);
    std::string bytes = recipe.bits > 0 ? packedRows(samples, samples.size(), recipe.bits)
                                        : stored(samples, recipe.type, std::endian::native);
    tile += bytes;
    if (!recipe.tiled) TIFFWriteScanline(tiff, bytes.data(), row % 4, row / 4);
  }
  tile.resize(4 * tile.size());
  if (recipe.tiled) TIFFWriteTile(tiff, tile.data(), 0, 0, 0, 0);
  TIFFWriteDirectory(tiff);
}

Sample tiffSample(const std::string& name, const TiffRecipe& recipe, const Values& values, const Values& read = {}) {
  const int descriptor = ::memfd_create("tiff", 0);
  TIFF* const tiff = TIFFFdOpen(::dup(descriptor), "tiff", recipe.mode);
  const auto pageSize = static_cast<std::ptrdiff_t>(20 * recipe.samples);
  for (auto page = values.begin(); page != values.end(); page += pageSize) {
    describeTiffPage(tiff, recipe);
    writeTiffPage(tiff, recipe, {page, page + pageSize});
  }
  TIFFClose(tiff);
  std::string bytes(1 << 16, '\0');
  bytes.resize(::pread(descriptor, bytes.data(), bytes.size(), 0));
  ::close(descriptor);
  const std::size_t pages = values.size() / pageSize;
  const Values& expected = read.empty() ? values : read;
  return {name + ".tif", bytes, expected, {5, 4, pages}, static_cast<int>(expected.size() / 20 / pages), {0.5, 2, 1}};
}

}  // namespace

std::string describedTiff(const std::string& description, const Values& values, VoxelType type,
                          const std::map<std::uint32_t, int>& tags) {
  return tiffSample("", {.type = type, .tags = tags, .description = description}, values).bytes;
}

std::string deepTiff() { return tiffSample("", {.tags = {{TIFFTAG_IMAGEDEPTH, 3}}, .tiled = true}, pattern(20)).bytes; }

std::vector<Sample> tiffSamples() {
  using enum VoxelType;
  const Values grey = pattern(20, 256);
  const Values deep = pattern(20, 4096);
  const Values bits = pattern(20, 2);
  const Values nibbles = pattern(20, 16);
  std::vector<Sample> samples{
      tiffSample("pages", {uint16}, pattern(60, 60000)),
      tiffSample("imagej", {.description = "ImageJ=1\nimages=3\nslices=3\n"}, pattern(60)),
      tiffSample("shaped", {.description = R"({"shape": [3, 4, 5]})"}, pattern(60)),
      tiffSample("big-endian", {.type = uint16, .mode = "wb"}, deep),
      tiffSample("bigtiff", {.mode = "w8"}, grey),
      tiffSample("tiled", {.type = uint16, .tiled = true}, deep),
      tiffSample("rgb", {.samples = 3}, pattern(60)),
      tiffSample("planes", {.type = uint16, .samples = 3, .tags = {{TIFFTAG_PLANARCONFIG, PLANARCONFIG_SEPARATE}}},
                 pattern(60)),
      tiffSample("1-bit", {.bits = 1}, bits, scaledValues(bits, 255)),
      tiffSample("4-bit", {.bits = 4}, nibbles, scaledValues(nibbles, 17)),
      tiffSample("12-bit", {.type = uint16, .bits = 12}, deep),
      tiffSample(
          "fax",
          {.bits = 1,
           .tags = {{TIFFTAG_COMPRESSION, COMPRESSION_CCITTFAX4}, {TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISWHITE}}},
          bits, scaledValues(bits, -255, 255)),
      tiffSample("white", {.tags = {{TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISWHITE}}}, grey, scaledValues(grey, -1, 255)),
      tiffSample("palette", {.bits = 4, .tags = {{TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_PALETTE}}}, nibbles,
                 paletteColours(nibbles)),
      tiffSample("turned", {.tags = {{TIFFTAG_ORIENTATION, ORIENTATION_BOTRIGHT}}}, grey, {grey.rbegin(), grey.rend()}),
  };
  for (const int compression : {COMPRESSION_LZW, COMPRESSION_ADOBE_DEFLATE, COMPRESSION_PACKBITS}) {
    samples.push_back(
        tiffSample(fmt::format("compression{}", compression), {.tags = {{TIFFTAG_COMPRESSION, compression}}}, grey));
  }
  for (int type = 0; type <= static_cast<int>(float64); ++type) {
    samples.push_back(tiffSample(fmt::format("type{}", type), {static_cast<VoxelType>(type)},
                                 pattern(20, 200, type % 2 == 1 ? -100 : 0)));
  }
  return samples;
}

}  // namespace voxql::test
