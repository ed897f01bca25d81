#include <new>
#include <system_error>

#include "core/grid.hpp"
#include "core/limits.hpp"
#include "io/conversion.hpp"
#include "io/header_text.hpp"
#include "io/itk/itk_bridge.hpp"
#include "io/save_rules.hpp"
#include "io/writing.hpp"
#include "voxql/error.hpp"
#include "voxql/files.hpp"

namespace voxql {
namespace io {
namespace {

enum class Samples { any, tiff, bytesOrWords, bytes };

struct OutputFormat {
  bool isPicture() const { return samples == Samples::bytes || samples == Samples::bytesOrWords; }

  std::string_view extension;
  void (*write)(const std::filesystem::path&, const Image&);
  Samples samples = Samples::any;
  /// How many channels are stored for an image with one, two, three and four.
  std::array<int, 4> channels{1, 2, 3, 4};
  std::size_t longestAxis = limits::axisLength;
  Companion (*companion)(const std::filesystem::path&) = nullptr;
};

template <ItkFormat Format>
void writeWithItk(const std::filesystem::path& path, const Image& image) {
  writeParts(path, {encodeWithItk(Format, image)});
}

constexpr OutputFormat outputFormats[] = {
    {".nii.gz", writeGzippedNifti},
    {".nii", writeNifti},
    {.extension = ".hdr", .write = writeNiftiPair, .companion = niftiCompanion},
    {.extension = ".img", .write = writeNiftiPair, .companion = niftiCompanion},
    {".nrrd", writeNrrd},
    {.extension = ".nhdr", .write = writeDetachedNrrd, .companion = nrrdCompanion},
    {".mha", writeMetaImage},
    {.extension = ".mhd", .write = writeDetachedMetaImage, .companion = metaImageCompanion},
    {".tif", writeWithItk<ItkFormat::tiff>, Samples::tiff, {1, 4, 3, 4}},
    {".tiff", writeWithItk<ItkFormat::tiff>, Samples::tiff, {1, 4, 3, 4}},
    {".png", writeWithItk<ItkFormat::png>, Samples::bytesOrWords, {1, 2, 3, 4}, 1'000'000},
    {".jpg", writeWithItk<ItkFormat::jpeg>, Samples::bytes, {1, 1, 3, 3}, 65'500},
    {".jpeg", writeWithItk<ItkFormat::jpeg>, Samples::bytes, {1, 1, 3, 3}, 65'500},
    {".bmp", writeWithItk<ItkFormat::bmp>, Samples::bytes, {1, 1, 3, 3}},
    {".pgm", writePnm, Samples::bytesOrWords, {1, 1, 1, 1}},
    {".ppm", writePnm, Samples::bytesOrWords, {3, 3, 3, 3}},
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
    case Samples::tiff: return sizeOf(type) <= 2 || type == VoxelType::float32;
    case Samples::any: break;
  }
  return true;
}

Image fitted(Image image, const OutputFormat& format, std::vector<std::string>& warnings) {
  if (format.isPicture() && image.isMask()) image = blackAndWhite(image);
  if (!holds(format.samples, image.type())) {
    image = format.isPicture() ? clampedToBytes(image, warnings) : roundedToFloats(image, warnings);
  }
  if (format.samples != Samples::any) image = image.withGrid(image.grid().squeezed());
  if (format.samples == Samples::tiff && image.grid().dimension == 3 && image.grid().spacing[2] != 1) {
    warnings.emplace_back("TIFF does not keep the spacing between slices");
  }
  return withChannels(image, format.channels[image.channels() - 1], warnings);
}

}  // namespace

void requireKnownFormat(const std::filesystem::path& path) { formatOf(path); }

void requireWritable(const std::filesystem::path& path, const Grid& grid) {
  const OutputFormat& format = formatOf(path);
  if (format.isPicture() && grid.squeezed().dimension == 3) {
    throw Error(fmt::format("cannot write {}: a 3D image of {} cannot be saved as a 2D picture; use .nii.gz",
                            path.string(), describeSize(grid)));
  }
  if (std::ranges::max(grid.size) > format.longestAxis) {
    throw Error(fmt::format("cannot write {}: a size of {} is past the format's limit of {} along one axis",
                            path.string(), describeSize(grid), format.longestAxis));
  }
}

std::vector<std::filesystem::path> filesOfSave(const std::filesystem::path& path) {
  const OutputFormat& format = formatOf(path);
  if (const Companion companion = format.companion ? format.companion(path) : std::nullopt) return {path, *companion};
  return {path};
}

}  // namespace io

std::vector<std::string> writeImage(const std::filesystem::path& path, const Image& image) {
  io::requireWritable(path, image.grid());
  const auto failure = [&](const char* cause) {
    return Error(fmt::format("cannot write {}: {}", path.string(), cause));
  };
  if (image.empty()) throw failure("the image has no voxels");
  const io::OutputFormat& format = io::formatOf(path);
  std::vector<std::string> warnings;
  try {
    format.write(path, io::fitted(image, format, warnings));
  } catch (const io::Fault& fault) {
    throw failure(fault.what());
  } catch (const std::system_error& fault) {
    throw failure(fault.what());
  } catch (const std::bad_alloc&) {
    throw failure("there is not enough memory");
  }
  for (std::string& warning : warnings) warning = fmt::format("{}: {}", path.string(), warning);
  return warnings;
}

}  // namespace voxql
