#include <fmt/ranges.h>

#include "io/geometry.hpp"
#include "io/header_text.hpp"
#include "io/readers.hpp"
#include "io/stored_voxels.hpp"
#include "io/writers.hpp"

namespace voxql::io {
namespace {

/// In the order of VoxelType.
constexpr std::array<Bytes, 10> metaTypes{"MET_UCHAR", "MET_CHAR",       "MET_USHORT",    "MET_SHORT", "MET_UINT",
                                          "MET_INT",   "MET_ULONG_LONG", "MET_LONG_LONG", "MET_FLOAT", "MET_DOUBLE"};

Bytes metaKey(Bytes line) {
  return trimmed(withoutByteOrderMark(line).substr(0, withoutByteOrderMark(line).find_first_of("=:")));
}

HeaderFields takeMetaFields(Bytes& text) {
  HeaderFields fields;
  while (!text.empty() && !fields.contains("ElementDataFile")) {
    const Bytes line = takeLine(text);
    const std::size_t sign = line.find_first_of("=:");
    if (sign != Bytes::npos) fields[std::string(metaKey(line))] = trimmed(line.substr(sign + 1));
  }
  fields.require({"NDims", "DimSize", "ElementType", "ElementDataFile"});
  return fields;
}

VoxelType metaVoxelType(Bytes name) {
  if (name.ends_with("_ARRAY")) name.remove_suffix(Bytes("_ARRAY").size());
  // MetaImage's long has four bytes on every machine.
  if (name == "MET_LONG") return VoxelType::int32;
  if (name == "MET_ULONG") return VoxelType::uint32;
  const auto* const known = std::ranges::find(metaTypes, name);
  if (known == metaTypes.end()) refuse("its voxels are of an unsupported type, {}", excerpt(name));
  return static_cast<VoxelType>(known - metaTypes.begin());
}

Shape metaShape(const HeaderFields& fields, ReadContext& context) {
  const auto rank = fields.number<std::size_t>("NDims", 0);
  if (rank < 1 || rank > 10) refuse("its header is damaged: it gives {} dimensions", rank);
  std::vector<std::int64_t> sizes;
  while (sizes.size() < rank) sizes.push_back(fields.number<std::int64_t>("DimSize", 0, sizes.size()));
  Grid grid = gridOfSizes(sizes);
  // Of several keys with one meaning, the last counts.
  const auto read = [&](double& value, std::initializer_list<Bytes> keys, std::size_t index, double factor) {
    for (const Bytes key : keys) {
      value = fields.number(key, value, index);
      if (!std::isfinite(value)) refuse("its header is damaged: {} has a value of {}", key, value);
    }
    value *= factor;
  };
  const double millimetres = millimetresPer(fields("DistanceUnits"), context.warnings);
  const std::initializer_list<Bytes> originKeys{"Position", "Offset", "Origin"};
  const std::initializer_list<Bytes> directionKeys{"Orientation", "Rotation", "TransformMatrix"};
  const std::size_t axes = std::min<std::size_t>(rank, 3);
  for (std::size_t axis = 0; axis < axes; ++axis) {
    read(grid.spacing[axis], {"ElementSize", "ElementSpacing"}, axis, millimetres);
    read(grid.origin[axis], originKeys, axis, millimetres);
    for (std::size_t row = 0; row < axes; ++row) {
      read(grid.direction[3 * row + axis], directionKeys, axis * rank + row, 1);
    }
  }
  mendGeometry(grid, context.warnings);
  Shape shape(grid, metaVoxelType(fields("ElementType")), fields.number<std::uint64_t>("ElementNumberOfChannels", 1),
              framesOfSizes(sizes));
  const auto isGiven = [&](Bytes key) { return fields.contains(key); };
  shape.notes.placed = std::ranges::any_of(originKeys, isGiven) || std::ranges::any_of(directionKeys, isGiven);
  return shape;
}

}  // namespace

bool isMetaImage(Bytes start) {
  while (!start.empty()) {
    const Bytes line = takeLine(start);
    if (line.find('\0') != Bytes::npos) break;
    if (metaKey(line) == "ObjectType" || metaKey(line) == "NDims") return true;
  }
  return false;
}

Image readMetaImage(const OpenFile& file, ReadContext& context) {
  const std::string header = readTextHeader(file, [](Bytes line) {
    return metaKey(line) == "ElementDataFile" && lowerCase(trimmed(line)).ends_with("local");
  });
  Bytes rest = header;
  const HeaderFields fields = takeMetaFields(rest);
  const auto flag = [&](Bytes key, bool otherwise) {
    return fields.contains(key) ? fields(key).find_first_of("Tt1") == 0 : otherwise;
  };
  const bool highByteFirst = flag("BinaryDataByteOrderMSB", flag("ElementByteOrderMSB", false));
  StoredVoxels storage{.order = highByteFirst ? std::endian::big : std::endian::little};
  if (flag("CompressedData", false)) storage.encoding = StoredVoxels::Encoding::deflate;
  if (!flag("BinaryData", true)) storage.encoding = StoredVoxels::Encoding::decimal;
  if (lowerCase(fields("ElementDataFile")) == "local") {
    storage.offset = header.size() - rest.size();
  } else {
    storage.files = dataFileNames(fields("ElementDataFile"), rest);
  }
  const auto headerSize = fields.number<std::int64_t>("HeaderSize", 0);
  if (headerSize > 0) storage.offset = headerSize;
  if (headerSize == -1 && storage.encoding == StoredVoxels::Encoding::raw) storage.bytesSkipped = -1;
  return readStoredImage(file, storage, metaShape(fields, context), context);
}

std::string metaImageHeaderFor(const Image& image, Bytes dataFile) {
  const Grid& grid = image.grid();
  const std::size_t rank = storedRank(grid);
  const auto list = [rank](const auto& values) {
    return fmt::format(" {}", fmt::join(std::span(values).first(rank), " "));
  };
  std::string matrix;
  for (std::size_t axis = 0; axis < rank; ++axis) matrix += list(axisOf(grid, axis));
  return fmt::format(
      "ObjectType = Image\nNDims = {}\nBinaryData = True\nBinaryDataByteOrderMSB = {}\nCompressedData = False\n"
      "TransformMatrix ={}\nOffset ={}\nElementSpacing ={}\nDimSize ={}\nElementNumberOfChannels = {}\n"
      "ElementType = {}\nElementDataFile = {}\n",
      rank, std::endian::native == std::endian::big ? "True" : "False", matrix, list(grid.origin), list(grid.spacing),
      list(grid.size), image.channels(), metaTypes[static_cast<std::size_t>(image.type())],
      dataFile.empty() ? "LOCAL" : dataFile);
}

}  // namespace voxql::io
