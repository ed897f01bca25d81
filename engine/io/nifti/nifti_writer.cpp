#include <limits>

#include "io/geometry.hpp"
#include "io/nifti/nifti.hpp"
#include "io/writers.hpp"

namespace voxql::io {
namespace {

/// Channels other than bytes of RGB or RGBA are the components of a vector, each stored as a volume of its own.
bool isVectorImage(const Image& image) {
  return image.channels() == 2 || image.channels() > 4 ||
         (image.channels() > 2 && (image.type() != VoxelType::uint8 || !image.notes().hasColours));
}

}  // namespace

std::string niftiHeaderFor(const Image& image, Bytes dataFile) {
  const Grid& grid = image.grid();
  NiftiHeader header;
  header.version =
      std::max(std::ranges::max(grid.size), image.frames()) > std::numeric_limits<std::int16_t>::max() ? 2 : 1;
  header.pair = !dataFile.empty();
  header.dim.fill(1);
  // The forms of a 2D file have room for its height.
  Grid lowered = grid;
  lowered.origin[2] = 0;
  header.dim[0] = image.frames() > 1 || image.notes().isList ? 4 : static_cast<std::int64_t>(storedRank(lowered));
  header.dim[4] = static_cast<std::int64_t>(image.frames());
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
  header.voxelOffset = header.pair ? 0 : static_cast<double>(header.size() + 4);
  header.slope = 1;
  writeNiftiGeometry(image, header);
  return formatNiftiHeader(header);
}

Image inNiftiOrder(const Image& image) {
  if (!isVectorImage(image)) return image;
  Image planes = Image::series(image.frames(), image.grid(), image.type(), image.channels());
  transpose(bytesOf(image), image.frames() * image.grid().voxelCount(), image.channels(), sizeOf(image.type()),
            roomOf(planes));
  return planes;
}

}  // namespace voxql::io
