// libpng, as ITK runs it, prints about every flaw. So a file is checked here, and ITK gets a tidy copy of it.
#include <libdeflate.h>

#include <cmath>
#include <map>

#include "io/compression.hpp"
#include "io/header_text.hpp"
#include "io/itk/itk_bridge.hpp"
#include "io/readers.hpp"

namespace voxql::io {
namespace {

constexpr Bytes pngSignature = "\x89PNG\r\n\x1a\n";

/// Each chunk's data by its name, with all IDAT chunks joined.
std::map<Bytes, std::string> verifiedChunks(Bytes file) {
  if (slice(file, 0, pngSignature.size()) != pngSignature)
    refuse("its PNG signature was damaged by a transfer as text");
  std::map<Bytes, std::string> chunks;
  for (std::uint64_t at = pngSignature.size(); !chunks.contains("IEND");) {
    const std::uint64_t size = numberAt<std::uint32_t>(file, at, std::endian::big);
    const Bytes chunk = slice(file, at + 4, 4 + size);
    const Bytes name = chunk.substr(0, 4);
    if (numberAt<std::uint32_t>(file, at + 8 + size, std::endian::big) !=
        libdeflate_crc32(0, chunk.data(), chunk.size())) {
      refuse("it is damaged: its {} chunk has a bad checksum (CRC)", excerpt(name));
    }
    if (name == "IDAT" || !chunks.contains(name)) chunks[name] += chunk.substr(4);
    at += 12 + size;
  }
  return chunks;
}

struct PngHeader {
  explicit PngHeader(Bytes chunk) {
    constexpr std::array channelsOfType{1, 0, 3, 1, 2, 0, 4};
    if (chunk.size() != 13) refuse("it is damaged: it has no valid IHDR chunk");
    width = numberAt<std::uint32_t>(chunk, 0, std::endian::big);
    height = numberAt<std::uint32_t>(chunk, 4, std::endian::big);
    depth = numberAt<std::uint8_t>(chunk, 8);
    const std::size_t type = numberAt<std::uint8_t>(chunk, 9);
    channels = type < channelsOfType.size() ? channelsOfType[type] : 0;
    palette = type == 3;
    interlaced = chunk[12] == 1;
    const bool depthFits = std::has_single_bit(depth) && depth <= (palette ? 8 : 16) && (channels == 1 || depth >= 8);
    if (channels == 0 || !depthFits || chunk[10] != 0 || chunk[11] != 0 || (chunk[12] != 0 && !interlaced)) {
      refuse("it is damaged: its IHDR chunk describes no kind of PNG");
    }
    std::ignore = Shape(Grid::plane(width, height), VoxelType::uint8);
    constexpr std::size_t libpngLongest = 1'000'000;
    if (std::max(width, height) > libpngLongest) refuse("it is past PNG's limit of {} pixels a side", libpngLongest);
  }

  /// Calls visit(offset) for each stored row, and returns their size in all.
  template <typename Visitor>
  std::size_t eachRow(Visitor visit) const {
    // Where a pass starts in x and y, and its steps. The first is for a picture that is not interlaced.
    constexpr std::array<std::size_t, 4> passes[] = {{0, 0, 1, 1}, {0, 0, 8, 8}, {4, 0, 8, 8}, {0, 4, 4, 8},
                                                     {2, 0, 4, 4}, {0, 2, 2, 4}, {1, 0, 2, 2}, {0, 1, 1, 2}};
    std::size_t offset = 0;
    for (const auto& [left, top, across, down] : std::span(passes).subspan(interlaced ? 1 : 0, interlaced ? 7 : 1)) {
      const std::size_t pixels = (width + across - 1 - left) / across;
      for (std::size_t y = top; y < height && pixels > 0; y += down) {
        visit(offset);
        offset += 1 + (pixels * channels * depth + 7) / 8;
      }
    }
    return offset;
  }

  std::size_t width, height, depth, channels;
  bool palette, interlaced;
};

ByteBuffer verifiedRows(const PngHeader& header, Bytes packed) {
  const std::size_t size = header.eachRow([](std::size_t) {});
  requireRoomFor(size, packed.size(), deflateExpansion);
  ByteBuffer rows(size);
  inflateInto(rows.room(), packed);
  header.eachRow([&](std::size_t offset) {
    if (numberAt<std::uint8_t>(rows.bytes(), offset) > 4) refuse("it is damaged: a row has an unknown filter");
  });
  return rows;
}

bool isValidTransparency(const PngHeader& header, Bytes chunk) {
  if (header.palette) return !chunk.empty() && chunk.size() <= std::size_t{1} << header.depth;
  if (header.channels % 2 == 0 || chunk.size() != 2 * header.channels) return false;
  for (std::size_t at = 0; at < chunk.size(); at += 2) {
    if (numberAt<std::uint16_t>(chunk, at, std::endian::big) >> header.depth != 0) return false;
  }
  return true;
}

bool isValidSignificance(const PngHeader& header, Bytes chunk) {
  const std::size_t depth = header.palette ? 8 : header.depth;
  return chunk.size() == (header.palette ? 3 : header.channels) &&
         std::ranges::all_of(chunk, [&](unsigned char bits) { return bits >= 1 && bits <= depth; });
}

/// An sCAL chunk with the same two numbers, or nothing.
std::string tidyScale(Bytes chunk) {
  const std::size_t split = chunk.find('\0');
  if (split == Bytes::npos || (chunk[0] != 1 && chunk[0] != 2)) return {};
  const double across = parsed<double>(chunk.substr(1, split - 1)).value_or(0);
  const double down = parsed<double>(chunk.substr(split + 1)).value_or(0);
  const bool valid = across > 0 && down > 0 && std::isfinite(across + down);
  return valid ? fmt::format("{}{}{}{}", chunk[0], across, '\0', down) : "";
}

void appendChunk(std::string& png, Bytes name, Bytes data) {
  const auto appendNumber = [&](std::uint32_t number) {
    for (int shift = 24; shift >= 0; shift -= 8) png += static_cast<char>(number >> shift);
  };
  appendNumber(data.size());
  png.append(name).append(data);
  appendNumber(libdeflate_crc32(0, &png[png.size() - data.size() - name.size()], name.size() + data.size()));
}

}  // namespace

bool isPng(Bytes start) { return start.starts_with(pngSignature.substr(0, 4)); }

Image readPng(const OpenFile& file, ReadContext& context) {
  const ByteBuffer contents = file.readFrom(0);
  auto chunks = verifiedChunks(contents.bytes());
  const PngHeader header(chunks["IHDR"]);
  if (chunks.contains("acTL")) context.warnings.emplace_back("it is animated, and only its first picture was read");

  std::string tidy(pngSignature);
  appendChunk(tidy, "IHDR", chunks["IHDR"]);
  if (isValidSignificance(header, chunks["sBIT"])) appendChunk(tidy, "sBIT", chunks["sBIT"]);
  if (header.palette) {
    std::string& colours = chunks["PLTE"];
    if (colours.empty() || colours.size() % 3 != 0) refuse("it is damaged: it has no valid palette");
    colours.resize(std::size_t{3} << header.depth);
    appendChunk(tidy, "PLTE", colours);
  }
  if (isValidTransparency(header, chunks["tRNS"])) appendChunk(tidy, "tRNS", chunks["tRNS"]);
  if (const std::string scale = tidyScale(chunks["sCAL"]); !scale.empty()) appendChunk(tidy, "sCAL", scale);
  // The rows were unpacked to check them, so ITK need not do that again.
  const ByteBuffer rows = storeAsZlib(verifiedRows(header, chunks["IDAT"]).bytes());
  constexpr std::size_t chunkBytes = 1 << 20;
  tidy.reserve(tidy.size() + rows.bytes().size() * 1001 / 1000 + 32);
  for (std::size_t at = 0; at < rows.bytes().size(); at += chunkBytes) {
    appendChunk(tidy, "IDAT", rows.bytes().substr(at, chunkBytes));
  }
  appendChunk(tidy, "IEND", "");
  return readWithItk(ItkFormat::png, tidy, file, context);
}

}  // namespace voxql::io
