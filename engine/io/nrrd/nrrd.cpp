#include <map>

#include "io/geometry.hpp"
#include "io/header_text.hpp"
#include "io/itk/itk_bridge.hpp"
#include "io/readers.hpp"
#include "io/stored_voxels.hpp"
#include "io/writing.hpp"

namespace voxql::io {
namespace {

/// Keyed on a field's name in lower case and without spaces, since NRRD allows each spelling.
struct NrrdFields : std::map<std::string, Bytes, std::less<>> {
  Bytes operator()(Bytes name) const { return contains(name) ? find(name)->second : Bytes{}; }
};

NrrdFields takeNrrdFields(Bytes& text) {
  NrrdFields fields;
  takeLine(text);
  while (!text.empty() && !fields("datafile").starts_with("LIST")) {
    const Bytes line = takeLine(text);
    const std::size_t colon = line.find(':');
    if (line.empty() || line.starts_with('#') || colon == Bytes::npos || line.substr(colon).starts_with(":=")) continue;
    std::string name = lowerCase(line.substr(0, colon));
    std::erase(name, ' ');
    fields[name] = trimmed(line.substr(colon + 1));
  }
  for (const Bytes name : {"type", "dimension", "sizes", "encoding"}) {
    if (fields(name).empty()) refuse("its NRRD header is truncated or damaged: it has no \"{}\" field", name);
  }
  return fields;
}

/// Each axis's "(x,y,z)" or "none".
std::vector<std::string> directionWords(Bytes value) {
  std::vector<std::string> words;
  for (Bytes rest = trimmed(value); !rest.empty(); rest = trimmed(rest)) {
    const std::size_t end =
        rest.starts_with('(') ? rest.find(')') : std::min(rest.find_first_of(" \t"), rest.size()) - 1;
    if (end == Bytes::npos) refuse("its space directions are damaged");
    words.emplace_back(rest.substr(0, end + 1));
    rest.remove_prefix(end + 1);
  }
  return words;
}

std::string joined(const std::vector<std::string>& words) {
  std::string text;
  for (const std::string& word : words) text += (text.empty() ? "" : " ") + word;
  return text;
}

/// The axes, as ITK is to see them: spatial ones, and at most one of channels.
struct NrrdAxes {
  std::vector<std::string> sizes;
  std::vector<std::string> kinds;
  std::vector<std::string> directions;
  std::size_t channelRun = 1;
};

NrrdAxes nrrdAxes(const NrrdFields& fields) {
  const std::vector<Bytes> sizes = wordsOf(fields("sizes"));
  const std::vector<Bytes> kinds = wordsOf(fields("kinds"));
  NrrdAxes axes{.directions = directionWords(fields("spacedirections"))};
  if (requireNumber<unsigned>(fields("dimension"), "the dimension") != sizes.size() ||
      (!axes.directions.empty() && axes.directions.size() != sizes.size())) {
    refuse("its header is damaged: the sizes or directions are not one for each dimension");
  }
  std::vector<std::int64_t> spatialSizes;
  for (std::size_t axis = 0; axis < sizes.size(); ++axis) {
    const auto size = requireNumber<std::int64_t>(sizes[axis], "a size");
    const std::string kind = axis < kinds.size() && kinds[axis] != "???" ? lowerCase(kinds[axis]) : "none";
    const bool unspecific = kind == "none" || kind == "domain" || kind == "space" || kind == "time";
    const bool spatial = axes.directions.empty() ? unspecific : axes.directions[axis] != "none";
    if (size > 1 && (kind == "time" || (!spatial && (kind == "list" || (axis > 0 && unspecific))))) {
      refuse("it is a time series or a list of {} images; save the one to analyse as a file of its own", size);
    }
    if (size > 1 && (kind == "complex" || kind.ends_with("matrix"))) refuse("its voxels are {} values", excerpt(kind));
    if (spatial) {
      spatialSizes.push_back(size);
    } else {
      axes.channelRun = Shape(gridOfSizes(spatialSizes), VoxelType::uint8, size).grid.voxelCount();
    }
    axes.sizes.push_back(std::to_string(size));
    axes.kinds.emplace_back(spatial ? "domain" : "vector");
  }
  if (spatialSizes.empty()) refuse("it has no spatial axis");
  // Gives our words for a size past the limit.
  std::ignore = Shape(gridOfSizes(spatialSizes), VoxelType::uint8);
  if (spatialSizes.size() == 2 && std::ranges::count(joined(axes.directions), ',') == 4) {
    // ITK takes a slice in 3D space only as a volume.
    axes.sizes.emplace_back("1");
    axes.kinds.emplace_back("domain");
    axes.directions.emplace_back("(0,0,1)");
  }
  return axes;
}

/// Only the fields that give the type and the geometry, each short enough for the fixed buffers of ITK's parser.
std::string nrrdHeaderForItk(const NrrdFields& fields, const NrrdAxes& axes) {
  std::string header = "NRRD0005\nencoding: raw\nendian: little\n";
  const auto add = [&](Bytes name, Bytes value) {
    const bool printable = std::ranges::all_of(value, [](char letter) { return letter == '\t' || letter >= ' '; });
    if (value.size() > 400 || !printable) refuse("the \"{}\" field of its header is damaged", name);
    if (!value.empty()) header += fmt::format("{}: {}\n", name, value);
  };
  add("type", fields("type"));
  add("dimension", std::to_string(axes.sizes.size()));
  add("sizes", joined(axes.sizes));
  add("kinds", joined(axes.kinds));
  if (axes.directions.empty()) {
    add("spacings", fields("spacings"));
    add("axis mins", fields("axismins"));
    add("axis maxs", fields("axismaxs"));
    add("centers", fields.contains("centers") ? fields("centers") : fields("centerings"));
  } else {
    fields.contains("space") ? add("space", fields("space")) : add("space dimension", fields("spacedimension"));
    add("space directions", joined(axes.directions));
    add("space origin", fields("spaceorigin"));
  }
  return header + "\n";
}

StoredVoxels::Encoding nrrdEncoding(const std::string& name) {
  if (name == "raw") return StoredVoxels::Encoding::raw;
  if (name == "gzip" || name == "gz") return StoredVoxels::Encoding::deflate;
  if (name == "bzip2" || name == "bz2") return StoredVoxels::Encoding::bzip2;
  if (name == "ascii" || name == "text" || name == "txt") return StoredVoxels::Encoding::decimal;
  if (name == "hex") return StoredVoxels::Encoding::hexadecimal;
  refuse("its encoding, \"{}\", is not supported", excerpt(name));
}

/// Ends before the blank line or the "data file" field.
std::string nrrdHeaderFor(const Image& image) {
  constexpr std::array types{"uint8", "int8",   "uint16", "int16", "uint32",
                             "int32", "uint64", "int64",  "float", "double"};
  const Grid& grid = image.grid();
  const std::size_t rank = storedRank(grid);
  const auto tuple = [&](const Vector& values) {
    return fmt::format("({},{}{})", values[0], values[1], rank == 3 ? fmt::format(",{}", values[2]) : "");
  };
  NrrdAxes axes;
  if (image.channels() > 1) axes = {{std::to_string(image.channels())}, {"vector"}, {"none"}};
  for (std::size_t axis = 0; axis < rank; ++axis) {
    axes.sizes.push_back(std::to_string(grid.size[axis]));
    axes.kinds.emplace_back("domain");
    axes.directions.push_back(tuple(scaled(axisOf(grid, axis), grid.spacing[axis])));
  }
  return fmt::format(
      "NRRD0004\ntype: {}\ndimension: {}\n{}\nsizes: {}\nspace directions: {}\nkinds: {}\nendian: {}\nencoding: raw\n"
      "space origin: {}\n",
      types[static_cast<std::size_t>(image.type())], axes.sizes.size(),
      rank == 3 ? "space: left-posterior-superior" : "space dimension: 2", joined(axes.sizes), joined(axes.directions),
      joined(axes.kinds), std::endian::native == std::endian::big ? "big" : "little", tuple(grid.origin));
}

}  // namespace

bool isNrrd(Bytes start) { return withoutByteOrderMark(start).starts_with("NRRD0"); }

Image readNrrd(const OpenFile& file, ReadContext& context) {
  const std::string header = readTextHeader(file, [](Bytes line) { return line.empty(); });
  Bytes rest = header;
  const NrrdFields fields = takeNrrdFields(rest);
  const NrrdAxes axes = nrrdAxes(fields);
  StoredVoxels storage{.encoding = nrrdEncoding(lowerCase(fields("encoding"))), .channelRun = axes.channelRun};
  if (fields.contains("datafile")) {
    storage.files = dataFileNames(fields("datafile"), rest);
  } else {
    storage.offset = header.size();
  }
  if (fields.contains("lineskip")) storage.linesSkipped = requireNumber<std::uint64_t>(fields("lineskip"), "line skip");
  if (fields.contains("byteskip")) storage.bytesSkipped = requireNumber<std::int64_t>(fields("byteskip"), "byte skip");

  const Shape shape = describeWithItk(ItkFormat::nrrd, nrrdHeaderForItk(fields, axes), file, context);
  const std::string endian = lowerCase(fields("endian"));
  if (endian != "big" && endian != "little" && sizeOf(shape.type) > 1 &&
      storage.encoding != StoredVoxels::Encoding::decimal) {
    refuse("its header is truncated, or does not give the byte order (\"endian\")");
  }
  storage.order = endian == "big" ? std::endian::big : std::endian::little;
  Grid grid = shape.grid;
  Bytes units = fields.contains("spaceunits") ? fields("spaceunits") : fields("units");
  convertToMillimetres(grid, takeWord(units, " \""));
  return readStoredVoxels(file, storage, Shape(grid, shape.type, shape.channels), context);
}

void writeNrrd(const std::filesystem::path& path, const Image& image) {
  writeParts(path, {nrrdHeaderFor(image), "\n", bytesOf(image)});
}

Companion nrrdCompanion(const std::filesystem::path& path) {
  // Not NAME.raw, which belongs to NAME.mhd.
  return dataFileBeside(path, path.filename().string() + ".raw");
}

void writeDetachedNrrd(const std::filesystem::path& path, const Image& image) {
  const Companion data = nrrdCompanion(path);
  if (!data) return writeNrrd(path, image);
  const std::string name = data->filename();
  const std::string header = nrrdHeaderFor(image);
  writePair({path, *data, header + "data file: " + name + "\n", header + "\n", bytesOf(image)});
}

}  // namespace voxql::io
