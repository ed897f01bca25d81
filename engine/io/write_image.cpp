#include <climits>
#include <new>
#include <system_error>

#include "core/atomic_file.hpp"
#include "core/grid.hpp"
#include "core/limits.hpp"
#include "core/text.hpp"
#include "io/conversion.hpp"
#include "io/save_rules.hpp"
#include "io/writers.hpp"
#include "voxql/error.hpp"
#include "voxql/files.hpp"

namespace voxql {
namespace io {
namespace {

enum class Samples { any, tiff, bytesOrWords, bytes };

struct OutputFormat {
  bool isPicture() const { return samples == Samples::bytes || samples == Samples::bytesOrWords; }

  std::string_view extension;
  /// A format has one of these two: the whole file, or a header for the bare voxels.
  std::string (*encode)(const Image&) = nullptr;
  Samples samples = Samples::any;
  /// How many channels are stored for an image with one, two, three and four.
  std::array<int, 4> channels{1, 2, 3, 4};
  std::size_t longestAxis = limits::axisLength;
  std::string (*header)(const Image&, Bytes) = nullptr;
};

constexpr OutputFormat outputFormats[] = {
    {.extension = ".nii.gz", .header = niftiHeaderFor},
    {.extension = ".nii", .header = niftiHeaderFor},
    {.extension = ".hdr", .header = niftiHeaderFor},
    {.extension = ".img", .header = niftiHeaderFor},
    {.extension = ".nrrd", .header = nrrdHeaderFor},
    {.extension = ".nhdr", .header = nrrdHeaderFor},
    {.extension = ".mha", .header = metaImageHeaderFor},
    {.extension = ".mhd", .header = metaImageHeaderFor},
    {".tif", encodeTiff, Samples::tiff, {1, 4, 3, 4}},
    {".tiff", encodeTiff, Samples::tiff, {1, 4, 3, 4}},
    {".png", encodePng, Samples::bytesOrWords, {1, 2, 3, 4}, 1'000'000},
    {".jpg", encodeJpeg, Samples::bytes, {1, 1, 3, 3}, 65'500},
    {".jpeg", encodeJpeg, Samples::bytes, {1, 1, 3, 3}, 65'500},
    {".bmp", encodeBmp, Samples::bytes, {1, 1, 3, 3}},
    {".pgm", encodePnm, Samples::bytesOrWords, {1, 1, 1, 1}},
    {".ppm", encodePnm, Samples::bytesOrWords, {3, 3, 3, 3}},
};

const OutputFormat& formatOf(const std::filesystem::path& path) {
  const std::string name = lowerCase(path.filename().string());
  std::string known;
  for (const OutputFormat& format : outputFormats) {
    if (name.ends_with(format.extension)) return format;
    known += fmt::format(" {}", format.extension);
  }
  throw Error(
      fmt::format("cannot write {}: unknown output format; the extension must be one of{}", path.string(), known));
}

bool holds(Samples samples, VoxelType type) {
  switch (samples) {
    case Samples::bytes: return type == VoxelType::uint8;
    case Samples::bytesOrWords: return type == VoxelType::uint8 || type == VoxelType::uint16;
    case Samples::tiff: return sizeOf(type) <= 4;
    case Samples::any: break;
  }
  return true;
}

Image fitted(Image image, const OutputFormat& format, std::vector<std::string>& warnings) {
  if (format.samples == Samples::any) return image;
  if (image.channels() > 4 || (image.channels() > 1 && !image.notes().hasColours)) {
    refuse("its {} channels are not colours; save each of them, or use .nii.gz", image.channels());
  }
  if (format.isPicture() && image.isMask()) image = blackAndWhite(image);
  if (!holds(format.samples, image.type())) {
    image = format.isPicture() ? clampedToBytes(image, warnings) : roundedToFloats(image, warnings);
  }
  image = image.withGrid(image.grid().squeezed());
  if (format.samples == Samples::tiff && image.grid().dimension == 3 && image.grid().spacing[2] != 1) {
    warnings.emplace_back("TIFF does not keep the spacing between slices");
  }
  return withChannels(image, format.channels[image.channels() - 1], warnings);
}

void writeAs(const OutputFormat& format, const std::filesystem::path& path, const Image& image) {
  if (format.encode != nullptr) return writeFileAtomically(path, format.encode(image));
  const std::string attached = format.header(image, "");
  const Image voxels = format.header == niftiHeaderFor ? inNiftiOrder(image) : image;
  std::vector<std::filesystem::path> files = filesOfSave(path);
  if (format.extension == ".img") std::swap(files[0], files[1]);
  const auto writeAsOne = [&] {
    StagedFile whole(files[0]);
    if (format.extension.ends_with(".gz")) {
      appendGzipped(whole, attached, bytesOf(voxels));
    } else {
      for (const Bytes part : {Bytes(attached), bytesOf(voxels)}) whole.append(part);
    }
    whole.commit();
  };
  if (files.size() == 1) return writeAsOne();

  StagedFile header(files[0]);
  header.append(format.header(image, files[1].filename().string()));
  StagedFile data(files[1]);
  data.append(bytesOf(voxels));
  // Two files cannot be renamed at once. So that the old header never describes the new voxels, a single file
  // with the new image stands in for it in between.
  if (std::error_code ignored; is_regular_file(files[0], ignored)) writeAsOne();
  data.commit();
  header.commit();
}

}  // namespace

void requireWritable(const std::filesystem::path& path, const Grid& grid, bool isSeries) {
  const OutputFormat& format = formatOf(path);
  if (isSeries && format.header != niftiHeaderFor) {
    throw Error(
        fmt::format("cannot write {}: a series of images can be saved only as NIfTI; use .nii.gz", path.string()));
  }
  if (format.isPicture() && grid.squeezed().dimension == 3) {
    throw Error(fmt::format("cannot write {}: a 3D image of {} cannot be saved as a 2D picture; use .nii.gz",
                            path.string(), describeSize(grid)));
  }
  if (std::ranges::max(grid.size) > format.longestAxis) {
    throw Error(fmt::format("cannot write {}: a size of {} is past the format's limit of {} along one axis",
                            path.string(), describeSize(grid), format.longestAxis));
  }
}

void requireExact(const std::filesystem::path& path, VoxelType type) {
  const OutputFormat& format = formatOf(path);
  if (format.encode == encodeJpeg || !holds(format.samples, type)) {
    throw Error(fmt::format("cannot write {}: the format cannot hold labels of {} bits exactly; use .nii.gz",
                            path.string(), 8 * sizeOf(type)));
  }
}

std::vector<std::filesystem::path> filesOfSave(const std::filesystem::path& path) {
  const Bytes extension = formatOf(path).extension;
  if (extension == ".hdr" || extension == ".img") {
    const std::string other = extension == ".hdr" ? ".img" : ".hdr";
    const bool capitals = path.extension() == upperCase(extension);
    return {path, std::filesystem::path(path).replace_extension(capitals ? upperCase(other) : other)};
  }
  if (extension != ".nhdr" && extension != ".mhd") return {path};
  // NAME.raw belongs to NAME.mhd, so NAME.nhdr has NAME.nhdr.raw.
  const std::string name = (extension == ".mhd" ? path.stem() : path.filename()).string() + ".raw";
  // Where some reader would not find the data file by its name, the header holds the voxels itself.
  std::error_code ignored;
  if (is_symlink(path, ignored) || name.find_first_of("%\r\n") != Bytes::npos || name.find_first_of(" \t=:") == 0 ||
      name.starts_with("LIST") || name.size() > NAME_MAX) {
    return {path};
  }
  return {path, path.parent_path() / name};
}

}  // namespace io

std::vector<std::string> writeImage(const std::filesystem::path& path, const Image& image) {
  io::requireWritable(path, image.grid(), image.frames() > 1);
  const auto failure = [&](const char* cause) {
    return Error(fmt::format("cannot write {}: {}", path.string(), cause));
  };
  if (image.empty()) throw failure("the image has no voxels");
  const io::OutputFormat& format = io::formatOf(path);
  std::vector<std::string> warnings;
  try {
    io::writeAs(format, path, io::fitted(image, format, warnings));
  } catch (const io::Fault& fault) {
    throw failure(fault.what());
  } catch (const std::bad_alloc&) {
    throw failure("there is not enough memory");
  }
  for (std::string& warning : warnings) warning = fmt::format("{}: {}", path.string(), warning);
  return warnings;
}

}  // namespace voxql
