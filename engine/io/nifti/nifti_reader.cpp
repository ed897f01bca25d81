#include <cmath>
#include <utility>

#include "core/limits.hpp"
#include "core/voxel_types.hpp"
#include "io/compression.hpp"
#include "io/header_text.hpp"
#include "io/nifti/nifti.hpp"
#include "io/stored_voxels.hpp"

namespace voxql::io {
namespace {

namespace fs = std::filesystem;

/// The other file of a pair, in any case and gzipped or not, if `path` has the extension `own`.
std::optional<fs::path> otherOfPair(const fs::path& path, const std::string& own, const std::string& other) {
  const bool gzipped = lowerCase(path.extension().string()) == ".gz";
  const fs::path plain = gzipped ? path.stem() : path.filename();
  if (lowerCase(plain.extension().string()) != own) return {};
  const std::array<std::string, 2> endings{gzipped ? other + ".gz" : other, gzipped ? other : other + ".gz"};
  const std::string stem = plain.stem();
  std::error_code ignored;
  for (const std::string& ending : endings) {
    fs::path candidate = path.parent_path() / (stem + ending);
    if (fs::exists(candidate, ignored)) return candidate;
    for (const auto& entry : fs::directory_iterator(path.has_parent_path() ? path.parent_path() : ".", ignored)) {
      const std::string name = entry.path().filename();
      if (name.starts_with(stem) && lowerCase(name.substr(stem.size())) == ending) return path.parent_path() / name;
    }
  }
  return {};
}

bool isColour(const NiftiHeader& header) {
  return header.datatype == NiftiHeader::rgb24 || header.datatype == NiftiHeader::rgba32;
}

Shape storedShape(const NiftiHeader& header, ReadContext& context) {
  const std::int64_t rank = header.dim[0];
  if (rank < 1 || rank > 7) refuse("its header is damaged: it gives {} dimensions", rank);
  std::vector<std::int64_t> sizes(header.dim.begin() + 1, header.dim.begin() + 1 + rank);
  // Old writers leave the size of an unused axis at 0.
  if (rank > 3) std::replace(sizes.begin() + 3, sizes.end(), 0, 1);
  // The fifth axis holds a vector's components.
  const std::int64_t components = rank >= 5 && sizes[4] > 0 && !isColour(header) ? std::exchange(sizes[4], 1) : 1;
  Grid grid = gridOfSizes(sizes);
  ImageNotes notes = readNiftiGeometry(header, grid, context.warnings);

  const auto* const known =
      isColour(header) ? niftiDatatypes.begin() : std::ranges::find(niftiDatatypes, header.datatype);
  if (known == niftiDatatypes.end()) {
    const bool complex = header.datatype == 32 || header.datatype == 1792 || header.datatype == 2048;
    refuse("its voxels are of a{} type, NIfTI datatype {}", complex ? " complex" : "n unsupported", header.datatype);
  }
  const std::uint64_t channels = !isColour(header) ? components : header.datatype == NiftiHeader::rgb24 ? 3 : 4;
  Shape shape(grid, static_cast<VoxelType>(known - niftiDatatypes.begin()), channels, framesOfSizes(sizes));
  notes.hasColours = shape.notes.hasColours;
  shape.notes = notes;
  return shape;
}

bool isScaled(const NiftiHeader& header, ReadContext& context) {
  if (isColour(header) || header.slope == 0 || !std::isfinite(header.slope)) return false;
  const bool scaled = header.slope != 1 || (header.intercept != 0 && std::isfinite(header.intercept));
  if (scaled && header.version == 0) {
    context.warnings.push_back(fmt::format("SPM's scale factor of {:.6g} is not applied, as in ITK", header.slope));
  }
  return scaled && header.version != 0;
}

double interceptOf(const NiftiHeader& header) { return std::isfinite(header.intercept) ? header.intercept : 0; }

/// float32, unless the results are whole numbers that it may be too narrow for, as labels can be.
VoxelType scaledType(const NiftiHeader& header, VoxelType stored) {
  const double intercept = interceptOf(header);
  const bool whole =
      stored < VoxelType::float32 && std::trunc(header.slope) == header.slope && std::trunc(intercept) == intercept;
  const double largest = std::ldexp(std::abs(header.slope), static_cast<int>(8 * sizeOf(stored))) + std::abs(intercept);
  return whole && largest > 0x1p24 ? VoxelType::float64 : VoxelType::float32;
}

template <typename Result>
void applyScaling(const NiftiHeader& header, const Image& stored, std::span<Result> results) {
  const double slope = header.slope;
  const double intercept = interceptOf(header);
  withVoxelType(stored.type(), [&]<typename T>(T) {
    // ITK rounds an integer to float32 before it scales it.
    using Rounded = std::conditional_t<std::is_integral_v<T>, Result, T>;
    std::ranges::transform(stored.voxels<T>(), results.begin(), [=](T value) {
      return static_cast<Result>(static_cast<Rounded>(value) * slope + intercept);
    });
  });
}

std::uint64_t firstVoxelOffset(const NiftiHeader& header) {
  if (!(std::abs(header.voxelOffset) <= limits::imageFileBytes)) {
    refuse("its header is damaged: it puts the voxels at offset {}", header.voxelOffset);
  }
  const auto offset = static_cast<std::uint64_t>(std::max(header.voxelOffset, 0.0));
  return header.pair || offset >= header.size() ? offset : header.size() + 4;
}

Image readNiftiVoxels(const NiftiHeader& header, const Shape& shape, const OpenFile& file, ReadContext& context) {
  const std::uint64_t offset = firstVoxelOffset(header);
  StoredVoxels storage{
      .order = header.order,
      .bytesSkipped = static_cast<std::int64_t>(offset),
      .channelRun = isColour(header) ? 1 : shape.grid.voxelCount() * (header.dim[4] > 1 ? shape.frames : 1)};
  // Bare voxels may begin like a gzip stream by chance.
  const bool bare =
      header.pair && file.size() == offset + shape.byteCount() && lowerCase(file.path().extension().string()) != ".gz";
  if (!bare && isGzip(file.start(3))) storage.encoding = StoredVoxels::Encoding::deflate;
  if (!isScaled(header, context)) return readStoredImage(file, storage, shape, context);

  requireStoredVoxels(file, storage, shape);
  Shape scaledShape = shape;
  scaledShape.type = scaledType(header, shape.type);
  Image image = context.newImage(scaledShape);
  ByteBuffer bytes(shape.byteCount());
  readStoredVoxels(file, storage, shape, bytes.room(), context);
  const Image stored = Image::view(bytes.room().data(), shape.grid, shape.type, shape.channels, {}, shape.frames);
  image.type() == VoxelType::float32 ? applyScaling(header, stored, image.voxels<float>())
                                     : applyScaling(header, stored, image.voxels<double>());
  return image;
}

}  // namespace

std::optional<fs::path> pairedHeader(const fs::path& voxelFile) { return otherOfPair(voxelFile, ".img", ".hdr"); }

Image readNifti(const OpenFile& file, ReadContext& context, const std::optional<fs::path>& voxelFile) {
  const NiftiHeader header = parseNiftiHeader(unpackedStart(file));
  const Shape shape = storedShape(header, context);
  if (voxelFile) context.files.push_back(file.path());
  if (!header.pair) return readNiftiVoxels(header, shape, file, context);

  // Verifies the header's checksum.
  if (isGzip(file.start(3))) inflateInto({}, file.readFrom(0).bytes());
  const auto found = voxelFile ? voxelFile : otherOfPair(file.path(), ".hdr", ".img");
  const fs::path path = found.value_or(fs::path(file.path()).replace_extension(".img"));
  // Some writers mark a single file as one of a pair.
  if (!found && firstVoxelOffset(header) >= header.size() && !fs::exists(path) && file.size() > header.size() + 4 &&
      lowerCase(file.path().filename().string()).find(".hdr") == std::string::npos) {
    return readNiftiVoxels(header, shape, file, context);
  }
  if (!voxelFile) context.files.push_back(path);
  return withDataFile(path, [&](const OpenFile& data) { return readNiftiVoxels(header, shape, data, context); });
}

}  // namespace voxql::io
