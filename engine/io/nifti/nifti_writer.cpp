#include <limits>

#include "io/compression.hpp"
#include "io/geometry.hpp"
#include "io/header_text.hpp"
#include "io/nifti/nifti.hpp"
#include "io/writing.hpp"

namespace voxql::io {
namespace {

/// Channels other than bytes of RGB or RGBA are the components of a vector, each stored as a volume of its own.
bool isVectorImage(const Image& image) {
  return image.channels() == 2 || (image.channels() > 2 && image.type() != VoxelType::uint8);
}

std::string niftiHeaderFor(const Image& image, bool pair) {
  const Grid& grid = image.grid();
  NiftiHeader header;
  header.version = std::ranges::max(grid.size) > std::numeric_limits<std::int16_t>::max() ? 2 : 1;
  header.pair = pair;
  header.dim.fill(1);
  // The forms of a 2D file have room for its height.
  Grid lowered = grid;
  lowered.origin[2] = 0;
  header.dim[0] = static_cast<std::int64_t>(storedRank(lowered));
  std::ranges::copy(grid.size, &header.dim[1]);
  header.datatype = niftiDatatypes[static_cast<std::size_t>(image.type())];
  header.bitpix = static_cast<int>(8 * sizeOf(image.type()));
  if (isVectorImage(image)) {
    header.dim[0] = 5;
    header.dim[5] = image.channels();
    header.intent = NiftiHeader::vectorIntent;
  } else if (image.channels() > 1) {
    header.datatype = image.channels() == 3 ? NiftiHeader::rgb24 : NiftiHeader::rgba32;
    header.bitpix *= image.channels();
  }
  header.voxelOffset = pair ? 0 : static_cast<double>(header.size() + 4);
  header.slope = 1;
  writeNiftiGeometry(grid, header);
  return formatNiftiHeader(header);
}

/// The voxels in the file's order: the image's own, or a copy in `planes`.
Bytes niftiVoxels(const Image& image, ByteBuffer& planes) {
  if (!isVectorImage(image)) return bytesOf(image);
  planes = ByteBuffer(image.byteCount());
  const std::size_t width = sizeOf(image.type());
  const std::size_t stride = width * image.channels();
  char* next = planes.room().data();
  for (std::size_t channel = 0; channel < stride; channel += width) {
    for (std::size_t at = channel; at < image.byteCount(); at += stride, next += width) {
      std::memcpy(next, image.data() + at, width);
    }
  }
  return planes.bytes();
}

/// The .hdr or the .img of the pair that `path` names: `path` itself, or the other in the same case.
std::filesystem::path memberOfPair(const std::filesystem::path& path, const char* lower, const char* upper) {
  const std::string named = path.extension();
  const bool capitals = named == ".HDR" || named == ".IMG";
  return lowerCase(named) == lower ? path : std::filesystem::path(path).replace_extension(capitals ? upper : lower);
}

}  // namespace

void writeNifti(const std::filesystem::path& path, const Image& image) {
  ByteBuffer planes;
  writeParts(path, {niftiHeaderFor(image, false), niftiVoxels(image, planes)});
}

void writeGzippedNifti(const std::filesystem::path& path, const Image& image) {
  const std::string header = niftiHeaderFor(image, false);
  ByteBuffer planes;
  const Bytes voxels = niftiVoxels(image, planes);
  ByteBuffer plain(header.size() + voxels.size());
  header.copy(plain.room().data(), header.size());
  voxels.copy(&plain.room()[header.size()], voxels.size());
  writeParts(path, {gzip(plain.bytes()).bytes()});
}

Companion niftiCompanion(const std::filesystem::path& path) {
  const std::filesystem::path header = memberOfPair(path, ".hdr", ".HDR");
  return header == path ? memberOfPair(path, ".img", ".IMG") : header;
}

void writeNiftiPair(const std::filesystem::path& path, const Image& image) {
  ByteBuffer planes;
  writePair({memberOfPair(path, ".hdr", ".HDR"), memberOfPair(path, ".img", ".IMG"), niftiHeaderFor(image, true),
             niftiHeaderFor(image, false), niftiVoxels(image, planes)});
}

}  // namespace voxql::io
