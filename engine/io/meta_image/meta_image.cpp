#include <map>

#include "io/geometry.hpp"
#include "io/header_text.hpp"
#include "io/itk/itk_bridge.hpp"
#include "io/readers.hpp"
#include "io/stored_voxels.hpp"
#include "io/writing.hpp"

namespace voxql::io {
namespace {

using MetaFields = std::map<Bytes, Bytes>;

/// In the order of VoxelType.
constexpr std::array<Bytes, 10> metaTypes{"MET_UCHAR", "MET_CHAR",       "MET_USHORT",    "MET_SHORT", "MET_UINT",
                                          "MET_INT",   "MET_ULONG_LONG", "MET_LONG_LONG", "MET_FLOAT", "MET_DOUBLE"};

Bytes metaKey(Bytes line) {
  return trimmed(withoutByteOrderMark(line).substr(0, withoutByteOrderMark(line).find_first_of("=:")));
}

MetaFields takeMetaFields(Bytes& text) {
  MetaFields fields;
  while (!text.empty() && !fields.contains("ElementDataFile")) {
    const Bytes line = takeLine(text);
    if (const auto sign = line.find_first_of("=:"); sign != Bytes::npos)
      fields[metaKey(line)] = trimmed(line.substr(sign + 1));
  }
  for (const Bytes key : {"NDims", "DimSize", "ElementType", "ElementDataFile"}) {
    if (fields[key].empty()) refuse("its MetaImage header is truncated or damaged: it has no {}", key);
  }
  return fields;
}

bool metaFlag(const MetaFields& fields, Bytes key, bool otherwise) {
  const auto field = fields.find(key);
  return field == fields.end() ? otherwise : field->second.find_first_of("Tt1") == 0;
}

template <typename T>
std::vector<T> metaNumbers(const MetaFields& fields, Bytes key, std::size_t count) {
  Bytes text = fields.at(key);
  std::vector<T> numbers(count);
  for (T& number : numbers) number = requireNumber<T>(takeWord(text), key);
  return numbers;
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

/// ITK's parser prints about a malformed field and overruns on a long one, so it gets only numbers that were checked.
Grid metaGrid(const MetaFields& fields, const OpenFile& file, ReadContext& context) {
  const std::size_t rank = metaNumbers<unsigned>(fields, "NDims", 1).front();
  if (rank < 1 || rank > 10) refuse("its header is damaged: it gives {} dimensions", rank);
  const auto sizes = metaNumbers<std::int64_t>(fields, "DimSize", rank);
  // Gives our words for a size past the limit.
  std::ignore = Shape(gridOfSizes(sizes), VoxelType::uint8);

  std::string header = fmt::format("ObjectType = Image\nNDims = {}\nDimSize =", rank);
  for (const std::int64_t size : sizes) header += fmt::format(" {}", size);
  const auto add = [&](std::initializer_list<Bytes> keys, std::size_t count) {
    for (const Bytes key : keys) {
      if (!fields.contains(key)) continue;
      header += fmt::format("\n{} =", key);
      for (const double number : metaNumbers<double>(fields, key, count)) {
        if (!std::isfinite(number)) refuse("its header is damaged: {} has a value of {}", key, number);
        header += fmt::format(" {}", std::isnormal(number) ? number : 0);
      }
    }
  };
  add({"ElementSpacing", "ElementSize", "Offset", "Position", "Origin"}, rank);
  add({"TransformMatrix", "Rotation", "Orientation"}, rank * rank);
  header += "\nElementType = MET_UCHAR\nElementDataFile = LOCAL\n";
  Grid grid = describeWithItk(ItkFormat::metaImage, header, file, context).grid;
  if (fields.contains("DistanceUnits")) convertToMillimetres(grid, fields.at("DistanceUnits"));
  return grid;
}

std::string metaHeaderFor(const Image& image, Bytes dataFile) {
  const Grid& grid = image.grid();
  const std::size_t rank = storedRank(grid);
  const auto list = [rank](const auto& values) {
    return fmt::format(" {} {}{}", values[0], values[1], rank == 3 ? fmt::format(" {}", values[2]) : "");
  };
  std::string matrix;
  for (std::size_t axis = 0; axis < rank; ++axis) matrix += list(axisOf(grid, axis));
  return fmt::format(
      "ObjectType = Image\nNDims = {}\nBinaryData = True\nBinaryDataByteOrderMSB = {}\nCompressedData = False\n"
      "TransformMatrix ={}\nOffset ={}\nElementSpacing ={}\nDimSize ={}\nElementNumberOfChannels = {}\n"
      "ElementType = {}\nElementDataFile = {}\n",
      rank, std::endian::native == std::endian::big ? "True" : "False", matrix, list(grid.origin), list(grid.spacing),
      list(grid.size), image.channels(), metaTypes[static_cast<std::size_t>(image.type())], dataFile);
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
  const MetaFields fields = takeMetaFields(rest);

  StoredVoxels storage;
  if (metaFlag(fields, "CompressedData", false)) storage.encoding = StoredVoxels::Encoding::deflate;
  if (!metaFlag(fields, "BinaryData", true)) storage.encoding = StoredVoxels::Encoding::decimal;
  const bool highByteFirst = metaFlag(fields, "BinaryDataByteOrderMSB", metaFlag(fields, "ElementByteOrderMSB", false));
  storage.order = highByteFirst ? std::endian::big : std::endian::little;
  if (lowerCase(fields.at("ElementDataFile")) == "local") {
    storage.offset = header.size() - rest.size();
  } else {
    storage.files = dataFileNames(fields.at("ElementDataFile"), rest);
  }
  const auto optional = [&](Bytes key, std::int64_t otherwise) {
    return fields.contains(key) ? metaNumbers<std::int64_t>(fields, key, 1).front() : otherwise;
  };
  const std::int64_t headerSize = optional("HeaderSize", 0);
  if (headerSize > 0) storage.offset = headerSize;
  if (headerSize == -1 && storage.encoding == StoredVoxels::Encoding::raw) storage.bytesSkipped = -1;

  const Shape shape(metaGrid(fields, file, context), metaVoxelType(fields.at("ElementType")),
                    optional("ElementNumberOfChannels", 1));
  return readStoredVoxels(file, storage, shape, context);
}

void writeMetaImage(const std::filesystem::path& path, const Image& image) {
  writeParts(path, {metaHeaderFor(image, "LOCAL"), bytesOf(image)});
}

Companion metaImageCompanion(const std::filesystem::path& path) {
  return dataFileBeside(path, path.stem().string() + ".raw");
}

void writeDetachedMetaImage(const std::filesystem::path& path, const Image& image) {
  const Companion data = metaImageCompanion(path);
  if (!data) return writeMetaImage(path, image);
  const std::string name = data->filename();
  writePair({path, *data, metaHeaderFor(image, name), metaHeaderFor(image, "LOCAL"), bytesOf(image)});
}

}  // namespace voxql::io
