#include <fmt/ranges.h>

#include <utility>

#include "io/geometry.hpp"
#include "io/header_text.hpp"
#include "io/readers.hpp"
#include "io/stored_voxels.hpp"
#include "io/writers.hpp"

namespace voxql::io {
namespace {

/// The names of each VoxelType, in the order of that enum. The first is the one that is written.
constexpr std::array<Bytes, 10> nrrdTypes{
    "uint8,uint8_t,uchar,unsigned char",
    "int8,int8_t,signed char",
    "uint16,uint16_t,ushort,unsigned short,unsigned short int",
    "int16,int16_t,short,short int,signed short,signed short int",
    "uint32,uint32_t,uint,unsigned int",
    "int32,int32_t,int,signed int",
    "uint64,uint64_t,ulonglong,unsigned long long,unsigned long long int",
    "int64,int64_t,longlong,long long,long long int,signed long long,signed long long int",
    "float",
    "double"};

/// Keyed on a field's name in lower case and without spaces, since NRRD allows each spelling.
HeaderFields takeNrrdFields(Bytes& text) {
  HeaderFields fields;
  takeLine(text);
  while (!text.empty() && !fields("datafile").starts_with("LIST")) {
    const Bytes line = takeLine(text);
    const std::size_t colon = line.find(':');
    if (line.starts_with('#') || colon == Bytes::npos || line.substr(colon).starts_with(":=")) continue;
    std::string name = lowerCase(line.substr(0, colon));
    std::erase(name, ' ');
    const Bytes value = trimmed(line.substr(colon + 1));
    if (!value.empty() || name == "datafile") fields[name == "centerings" ? "centers" : name] = value;
  }
  fields.require({"type", "dimension", "sizes", "encoding"});
  return fields;
}

/// The `index`th of a field's words, "quoted texts" and (vectors), without its brackets. Empty past the last.
Bytes nrrdItem(Bytes value, std::size_t index) {
  const Bytes field = value;
  for (;; --index) {
    value = trimmed(value);
    const bool enclosed = value.find_first_of("(\"") == 0;
    const std::size_t end = enclosed ? value.find(value[0] == '(' ? ')' : '"', 1) : 0;
    if (end == Bytes::npos) refuse("its header is damaged: {} is not closed", excerpt(field));
    const Bytes item = enclosed ? value.substr(1, end - 1) : takeWord(value);
    if (index == 0) return item;
    if (enclosed) value.remove_prefix(end + 1);
  }
}

/// A vector of the file's space, in LPS space.
Vector nrrdVector(const HeaderFields& fields, Bytes numbers) {
  std::string space = lowerCase(fields("space"));
  const std::vector<Bytes> words = wordsOf(space, "- ");
  const std::string initials = words.size() < 3 ? space : std::string{words[0][0], words[1][0], words[2][0]};
  const bool named = initials.starts_with("ras") || initials.starts_with("las") || initials.starts_with("lps");
  if (!named && !space.empty() && !space.starts_with("scanner") && !space.starts_with("3d")) {
    refuse("its space, \"{}\", is not one that NRRD has", excerpt(space));
  }
  Vector vector{};
  for (std::size_t row = 0; row < 3 && !numbers.empty(); ++row) {
    vector[row] = requireNumber<double>(takeWord(numbers, ", \t"), "a direction or the origin");
    if (named && initials[row] != "lps"[row]) vector[row] = 0 - vector[row];
    numbers = trimmed(numbers);
  }
  return vector;
}

/// "space units" has one for each coordinate of the space, and "units" one for each axis of the file.
Vector nrrdMillimetres(const HeaderFields& fields, std::span<const std::size_t> axes, ReadContext& context) {
  Vector millimetres{1, 1, 1};
  Bytes name;
  for (std::size_t at = 0; at < (fields.contains("spaceunits") ? 3 : axes.size()); ++at) {
    const Bytes own =
        fields.contains("spaceunits") ? nrrdItem(fields("spaceunits"), at) : nrrdItem(fields("units"), axes[at]);
    if (!own.empty() || !fields.contains("spaceunits")) name = own;
    millimetres[at] = millimetresPer(name, context.warnings);
  }
  return millimetres;
}

/// `axes` are those of the file that run through space.
void readNrrdDirections(const HeaderFields& fields, std::span<const std::size_t> axes, const Vector& millimetres,
                        Grid& grid) {
  const auto vector = [&](Bytes field, std::size_t index) {
    const auto [x, y, z] = nrrdVector(fields, nrrdItem(fields(field), index));
    return Vector{x * millimetres[0], y * millimetres[1], z * millimetres[2]};
  };
  grid.origin = vector("spaceorigin", 0);
  for (std::size_t at = 0; at < axes.size(); ++at) {
    grid.spacing[at] = length(vector("spacedirections", axes[at]));
    setAxis(grid, at, unit(vector("spacedirections", axes[at])));
  }
  const bool isSliceInSpace =
      axes.size() == 2 && std::ranges::count(nrrdItem(fields("spacedirections"), axes[0]), ',') > 1;
  if (isSliceInSpace) setAxis(grid, 2, unit(cross(axisOf(grid, 0), axisOf(grid, 1))));
}

/// For a file with no directions. An axis' extent ends at its outer voxels' edges, or at their centres if they are
/// nodes.
void readNrrdExtents(const HeaderFields& fields, std::span<const std::size_t> axes, const Vector& millimetres,
                     Grid& grid) {
  for (std::size_t at = 0; at < axes.size(); ++at) {
    const bool cells = lowerCase(nrrdItem(fields("centers"), axes[at])) != "node";
    const auto least = fields.number<double>("axismins", NAN, axes[at]);
    const double extent = fields.number<double>("axismaxs", NAN, axes[at]) - least;
    auto step = fields.number<double>("spacings", NAN, axes[at]);
    if (std::isnan(step)) step = extent / static_cast<double>(grid.size[at] - (cells ? 0 : 1));
    grid.spacing[at] = (std::isnan(step) ? 1 : step) * millimetres[at];
    grid.origin[at] = (least + (cells ? step / 2 : 0)) * millimetres[at];
  }
}

enum class NrrdRole { space, channels, frames };

NrrdRole nrrdRole(const HeaderFields& fields, std::size_t axis, std::size_t spatialAxesBefore) {
  const std::string kind = lowerCase(nrrdItem(fields("kinds"), axis));
  if (kind == "complex" || kind.ends_with("matrix")) refuse("its voxels are {} values", excerpt(kind));
  const bool unspecific = kind.empty() || kind == "???" || kind == "none" || kind == "domain" || kind == "space";
  const std::string direction = lowerCase(nrrdItem(fields("spacedirections"), axis));
  const bool spatial = direction.empty() ? unspecific : direction != "none" && !direction.starts_with("nan");
  if (kind == "time") return NrrdRole::frames;
  if (spatial) return spatialAxesBefore < 3 ? NrrdRole::space : NrrdRole::frames;
  return kind == "list" || (axis > 0 && unspecific) ? NrrdRole::frames : NrrdRole::channels;
}

VoxelType nrrdVoxelType(const std::string& name) {
  for (std::size_t type = 0; type < nrrdTypes.size(); ++type) {
    if (std::ranges::count(wordsOf(nrrdTypes[type], ","), name) > 0) return static_cast<VoxelType>(type);
  }
  refuse("its voxels are of an unsupported type, {}", excerpt(name));
}

Shape nrrdShape(const HeaderFields& fields, StoredVoxels& storage, ReadContext& context) {
  constexpr std::size_t mostAxes = 16;
  const auto rank = fields.number<std::size_t>("dimension", 0);
  const Bytes directions = fields("spacedirections");
  if (rank < 1 || rank > mostAxes || wordsOf(fields("sizes")).size() != rank ||
      (!directions.empty() && (nrrdItem(directions, rank - 1).empty() || !nrrdItem(directions, rank).empty()))) {
    refuse("its header is damaged: the sizes or directions are not one for each dimension");
  }
  std::vector<std::size_t> spatialAxes;
  std::vector<std::int64_t> sizes;
  std::uint64_t channels = 1;
  std::uint64_t frames = 1;
  for (std::size_t axis = 0; axis < rank; ++axis) {
    const auto size = fields.number<std::int64_t>("sizes", 0, axis);
    const NrrdRole role = nrrdRole(fields, axis, sizes.size());
    if (role == NrrdRole::space || size < 1) {
      spatialAxes.push_back(axis);
      sizes.push_back(size);
    } else if (size > 1) {
      const bool ofFrames = role == NrrdRole::frames;
      (ofFrames ? storage.frameRun : storage.channelRun) = gridOfSizes(sizes).voxelCount() * frames;
      if (std::exchange(ofFrames ? frames : channels, size) != 1) {
        refuse("it has two axes of {}; save each part as a file of its own", ofFrames ? "frames" : "channels");
      }
    }
  }
  if (sizes.empty()) refuse("it has no spatial axis");
  Grid grid = gridOfSizes(sizes);
  const auto readGeometry = directions.empty() ? readNrrdExtents : readNrrdDirections;
  readGeometry(fields, spatialAxes, nrrdMillimetres(fields, spatialAxes, context), grid);
  mendGeometry(grid, context.warnings);
  Shape shape(grid, nrrdVoxelType(lowerCase(fields("type"))), channels, frames);
  shape.notes.placed = !directions.empty() || fields.contains("axismins");
  return shape;
}

StoredVoxels::Encoding nrrdEncoding(const std::string& name) {
  if (name == "raw") return StoredVoxels::Encoding::raw;
  if (name == "gzip" || name == "gz") return StoredVoxels::Encoding::deflate;
  if (name == "bzip2" || name == "bz2") return StoredVoxels::Encoding::bzip2;
  if (name == "ascii" || name == "text" || name == "txt") return StoredVoxels::Encoding::decimal;
  if (name == "hex") return StoredVoxels::Encoding::hexadecimal;
  refuse("its encoding, \"{}\", is not supported", excerpt(name));
}

}  // namespace

bool isNrrd(Bytes start) { return withoutByteOrderMark(start).starts_with("NRRD0"); }

Image readNrrd(const OpenFile& file, ReadContext& context) {
  const std::string header = readTextHeader(file, [](Bytes line) { return line.empty(); });
  Bytes rest = header;
  const HeaderFields fields = takeNrrdFields(rest);
  const std::string endian = lowerCase(fields("endian"));
  StoredVoxels storage{.encoding = nrrdEncoding(lowerCase(fields("encoding"))),
                       .order = endian == "big" ? std::endian::big : std::endian::little,
                       .offset = fields.contains("datafile") ? 0 : header.size(),
                       .linesSkipped = fields.number<std::uint64_t>("lineskip", 0),
                       .bytesSkipped = fields.number<std::int64_t>("byteskip", 0)};
  if (fields.contains("datafile")) storage.files = dataFileNames(fields("datafile"), rest);
  const Shape shape = nrrdShape(fields, storage, context);
  if (endian != "big" && endian != "little" && sizeOf(shape.type) > 1 &&
      storage.encoding != StoredVoxels::Encoding::decimal) {
    refuse("its header is truncated, or does not give the byte order (\"endian\")");
  }
  return readStoredImage(file, storage, shape, context);
}

std::string nrrdHeaderFor(const Image& image, Bytes dataFile) {
  const Grid& grid = image.grid();
  const std::size_t rank = storedRank(grid);
  const auto list = [rank](const auto& values, Bytes comma) {
    return fmt::to_string(fmt::join(std::span(values).first(rank), comma));
  };
  const bool vectors = image.channels() > 1;
  std::string directions = vectors ? " none" : "";
  for (std::size_t axis = 0; axis < rank; ++axis) {
    directions += fmt::format(" ({})", list(scaled(axisOf(grid, axis), grid.spacing[axis]), ","));
  }
  return fmt::format(
      "NRRD0004\ntype: {}\ndimension: {}\n{}\nsizes: {}{}\nspace directions:{}\nkinds: {}{}\nendian: {}\n"
      "encoding: raw\nspace origin: ({})\n{}{}\n",
      wordsOf(nrrdTypes[static_cast<std::size_t>(image.type())], ",").front(), rank + (vectors ? 1 : 0),
      rank == 3 ? "space: left-posterior-superior" : "space dimension: 2",
      vectors ? fmt::format("{} ", image.channels()) : "", list(grid.size, " "), directions, vectors ? "vector " : "",
      list(std::vector<Bytes>(3, "domain"), " "), std::endian::native == std::endian::big ? "big" : "little",
      list(grid.origin, ","), dataFile.empty() ? "" : "data file: ", dataFile);
}

}  // namespace voxql::io
