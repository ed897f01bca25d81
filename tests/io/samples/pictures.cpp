#include <fmt/format.h>

#include "samples/samples.hpp"

namespace voxql::test {
namespace {

/// Each row of a 5x4 picture, or of each of its passes, after a filter byte of 0.
std::string pngRows(const Values& values, std::size_t depth, bool interlaced) {
  constexpr std::array<std::string_view, 4> passOfPixel{"16462", "77777", "56565", "77777"};
  const std::size_t channels = values.size() / 20;
  std::string rows;
  for (char pass = '1'; pass <= (interlaced ? '7' : '1'); ++pass) {
    for (std::size_t y = 0; y < 4; ++y) {
      Values row;
      for (std::size_t at = 0; at < 5 * channels; ++at) {
        if (!interlaced || passOfPixel[y][at / channels] == pass) row.push_back(values[5 * channels * y + at]);
      }
      if (!row.empty()) rows += '\0' + packedRows(row, row.size(), depth);
    }
  }
  return rows;
}

std::string pngOf(const Values& values, double depth, double type, const std::string& chunks = "",
                  bool interlaced = false) {
  const std::string header = big<std::uint32_t>({5, 4}) + big<std::uint8_t>({depth, type, 0, 0, interlaced ? 1.0 : 0});
  const std::string data = deflated(pngRows(values, static_cast<std::size_t>(depth), interlaced), Wrapper::zlib);
  return "\x89PNG\r\n\x1a\n" + pngChunk("IHDR", header) + chunks + pngChunk("IDAT", data.substr(0, 5)) +
         pngChunk("IDAT", data.substr(5)) + pngChunk("IEND", "");
}

Values counting(std::size_t count) {
  Values values;
  while (values.size() < count) values.push_back(static_cast<double>(values.size()));
  return values;
}

Values reversedGroups(const Values& values, std::ptrdiff_t group) {
  Values reversed;
  for (auto end = values.end(); end != values.begin(); end -= group) reversed.insert(reversed.end(), end - group, end);
  return reversed;
}

/// Red and blue change places.
Values blueFirst(Values values, std::size_t channels) {
  for (std::size_t at = 0; at < values.size(); at += channels) std::swap(values[at], values[at + 2]);
  return values;
}

std::string bmpFile(const std::string& header, const std::string& pixels) {
  const auto offset = static_cast<double>(14 + header.size());
  return "BM" + little<std::uint32_t>({offset + static_cast<double>(pixels.size()), 0, offset}) + header + pixels;
}

std::string bmpInfo(double bits, double compression = 0, double height = 4, double size = 40) {
  const double colours = bits == 1 ? 2 : bits <= 8 ? 16 : 0;
  std::string header = little<std::int32_t>({size, 5, height}) + little<std::uint16_t>({1, bits}) +
                       little<std::uint32_t>({compression, 0, 0, 0, colours, 0});
  for (const double index : counting(static_cast<std::size_t>(colours))) {
    header += little<std::uint8_t>(blueFirst(paletteColours({index}), 3)) + '\0';
  }
  return header;
}

std::vector<Sample> bmpSamples() {
  const auto upwards = [](const Values& values, std::size_t bits) {
    return packedRows(reversedGroups(values, std::ssize(values) / 4), values.size() / 4, bits, 4);
  };
  const Values rgb = pattern(60, 256);
  const Values rgba = pattern(80, 256);
  Values unpadded;
  for (std::size_t at = 0; at < rgba.size(); at += 4) unpadded.insert(unpadded.end(), &rgba[at], &rgba[at + 3]);
  const std::string version5 =
      bmpInfo(32, 3, 4, 124) + little<std::uint32_t>({0xff, 0xff00, 0xff0000, 0xff000000}) + std::string(68, '\0');
  const Values runs{7, 7, 7, 7, 7, 0, 0, 0, 9, 9, 0, 0, 0, 0, 0, 1, 2, 3, 4, 4};
  Values primaries;
  for (const double pick : pattern(20, 2)) primaries.insert(primaries.end(), {255 * pick, 255 - 255 * pick, 0});
  std::vector<Sample> samples{
      picture("24.bmp", bmpFile(bmpInfo(24), upwards(blueFirst(rgb, 3), 8)), rgb, 3),
      picture("top-down.bmp", bmpFile(bmpInfo(24, 0, -4), packedRows(blueFirst(rgb, 3), 15, 8, 4)), rgb, 3),
      picture("core.bmp", bmpFile(little<std::uint16_t>({12, 0, 5, 4, 1, 24}), upwards(blueFirst(rgb, 3), 8)), rgb, 3),
      picture("32.bmp", bmpFile(bmpInfo(32), upwards(blueFirst(rgba, 4), 8)), unpadded, 3),
      picture("v5.bmp", bmpFile(version5, upwards(rgba, 8)), rgba, 4),
      // Red or green in 5-5-5, with the bytes of each in the file's order.
      picture("16.bmp", bmpFile(bmpInfo(16), upwards(scaledValues(pattern(20, 2), 0x007c - 0xe003, 0xe003), 16)),
              primaries, 3),
      picture("rle8.bmp", bmpFile(bmpInfo(8, 1), little<std::uint8_t>({0, 3, 1, 2, 3, 0, 2, 4, 0, 0, 0,
                                                                       2, 3, 1, 2, 9, 0, 0, 5, 7, 0, 1})),
              paletteColours(runs), 3),
      picture("rle4.bmp", bmpFile(bmpInfo(4, 2), little<std::uint8_t>({0, 3, 0x12, 0x30, 2, 0x44, 0, 0,    0, 2,
                                                                       3, 1, 2,    0x99, 0, 0,    5, 0x77, 0, 1})),
              paletteColours(runs), 3),
  };
  for (const std::size_t bits : {1, 4, 8}) {
    const Values indices = pattern(20, bits == 1 ? 2 : 16);
    samples.push_back(picture(fmt::format("{}.bmp", bits),
                              bmpFile(bmpInfo(static_cast<double>(bits)), upwards(indices, bits)),
                              paletteColours(indices), 3));
  }
  return samples;
}

}  // namespace

std::vector<Sample> pictureSamples() {
  using namespace std::string_literals;
  const Values grey = pattern(20, 256);
  const Values deep = pattern(20, 65536);
  const Values bits = pattern(20, 2);
  const Values rgb = pattern(60, 256);
  const std::string palette = pngChunk("PLTE", big<std::uint8_t>(paletteColours(counting(16))));
  const auto lossy = [](Sample sample) {
    sample.tolerance = 4;
    return sample;
  };
  std::vector<Sample> samples{
      picture("1.png", pngOf(bits, 1, 0), scaledValues(bits, 255)),
      picture("2.png", pngOf(pattern(20, 4), 2, 0), scaledValues(pattern(20, 4), 85)),
      picture("4.png", pngOf(pattern(20, 16), 4, 0, "", true), scaledValues(pattern(20, 16), 17)),
      picture("8.png", pngOf(grey, 8, 0), grey),
      picture("16.png", pngOf(deep, 16, 0), deep),
      picture("palette.png", pngOf(pattern(20, 16), 4, 3, palette), paletteColours(pattern(20, 16)), 3),
      picture("significant.png", pngOf(deep, 16, 0, pngChunk("sBIT", "\x0c")), deep),
      picture("significant-palette.png", pngOf(pattern(20, 16), 8, 3, pngChunk("sBIT", "\4\4\4") + palette),
              paletteColours(pattern(20, 16)), 3),
      picture("clear-palette.png", pngOf(Values(20, 1), 1, 3, pngChunk("PLTE", "abcxxx") + pngChunk("tRNS", "yx")),
              Values(80, 'x'), 4),
      picture("grey-alpha.png", pngOf(pattern(40, 256), 8, 4), pattern(40, 256), 2),
      picture("rgb.png", pngOf(rgb, 8, 2, "", true), rgb, 3),
      picture("rgba16.png", pngOf(pattern(80, 65536), 16, 6), pattern(80, 65536), 4),
      picture("odd-chunks.png",
              pngOf(grey, 8, 0, pngChunk("iCCP", "x") + pngChunk("tRNS", "x") + pngChunk("sBIT", "x")), grey),
      {"scale.png",
       pngOf(grey, 8, 0,
             pngChunk("sCAL",
                      "\x01"
                      "0.5\0"
                      "2"s)),
       grey,
       {5, 4, 1}},
      lossy(picture("grey.jpg", jpegOf(grey, 5, 1), grey)),
      lossy({"inches.jpg",
             jpegOf(grey, 5, 1).replace(13, 5, "\x01" + big<std::uint16_t>({254, 127})),
             grey,
             {5, 4, 1},
             1,
             {0.1, 0.2, 1}}),
      lossy(picture("colour.jpg", jpegOf(rgb, 5, 3), rgb, 3)),
      lossy(picture("progressive.jpg", jpegOf(rgb, 5, 3, true), rgb, 3)),
      picture("ascii.pbm", "P1 5 4\n" + decimals(bits), scaledValues(bits, -255, 255)),
      picture("binary.pbm", "P4\n5 4\n" + packedRows(bits, 5, 1), scaledValues(bits, -255, 255)),
      picture("ascii.pgm", "P2\r\n# one\r\n5 4 # two\r\n65535\r\n" + decimals(deep), deep),
      picture("binary.pgm", "P5\n#a\n5#b\n4\n255\n" + big<std::uint8_t>(grey), grey),
      picture("deep.pgm", "P5 5 4 65535\n" + big<std::uint16_t>(deep), deep),
      picture("ascii.ppm", "P3 5 4 255\n" + decimals(rgb), rgb, 3),
      picture("binary.ppm", "P6 5 4 255\n" + big<std::uint8_t>(rgb), rgb, 3),
  };
  std::ranges::move(bmpSamples(), std::back_inserter(samples));
  return samples;
}

}  // namespace voxql::test
