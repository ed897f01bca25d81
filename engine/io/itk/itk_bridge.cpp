#include "io/itk/itk_bridge.hpp"

#include "io/itk/itk_prelude.hpp"

#include <dlfcn.h>
#include <itkBMPImageIO.h>
#include <itkJPEGImageIO.h>
#include <itkMetaImageIO.h>
#include <itkNrrdImageIO.h>
#include <itkPNGImageIO.h>
#include <itkTIFFImageIO.h>

#include <clocale>
#include <mutex>

#include "core/voxel_types.hpp"
#include "io/geometry.hpp"
#include "io/header_text.hpp"
#include "io/itk/memory_file.hpp"

namespace voxql::io {
namespace {

using ImageIo = itk::ImageIOBase::Pointer;

/// Guards ITK's factories and its header parsers. The codecs for pictures keep their state in the object.
std::mutex itkMutex;

/// ITK's last line has the cause, after the names of its classes and functions.
std::string causeOf(const itk::ExceptionObject& exception) {
  Bytes text = trimmed(exception.GetDescription());
  text.remove_prefix(text.rfind('\n') + 1);
  for (const Bytes lead : {"): ", "[nrrd] "}) {
    const std::size_t at = text.find(lead);
    if (at != Bytes::npos && text.find(": ", at) != Bytes::npos) text.remove_prefix(text.find(": ", at) + 2);
  }
  return std::string(text);
}

/// ITK parses and prints numbers in the thread's locale, which may have a decimal comma.
template <typename Call>
void callItk(Call call) {
  static const locale_t plain = ::newlocale(LC_ALL_MASK, "C", nullptr);
  const std::unique_ptr<std::remove_pointer_t<locale_t>, locale_t (*)(locale_t)> restore(::uselocale(plain),
                                                                                         ::uselocale);
  try {
    call();
  } catch (const itk::ExceptionObject& exception) {
    refuse("ITK refuses it: {}", causeOf(exception));
  }
}

ImageIo newImageIo(ItkFormat format) {
  const std::scoped_lock lock(itkMutex);
  switch (format) {
    case ItkFormat::nrrd: return itk::NrrdImageIO::New();
    case ItkFormat::metaImage: return itk::MetaImageIO::New();
    case ItkFormat::png: return itk::PNGImageIO::New();
    case ItkFormat::jpeg: return itk::JPEGImageIO::New();
    case ItkFormat::bmp: return itk::BMPImageIO::New();
    case ItkFormat::tiff: break;
  }
  return itk::TIFFImageIO::New();
}

itk::IOComponentEnum componentOf(VoxelType type) {
  return withVoxelType(type, []<typename T>(T) { return itk::ImageIOBase::MapPixelType<T>::CType; });
}

VoxelType voxelTypeOfComponent(itk::IOComponentEnum component) {
  if (component == itk::IOComponentEnum::LONGLONG) return VoxelType::int64;
  if (component == itk::IOComponentEnum::ULONGLONG) return VoxelType::uint64;
  for (int type = 0; type <= static_cast<int>(VoxelType::float64); ++type) {
    if (componentOf(static_cast<VoxelType>(type)) == component) return static_cast<VoxelType>(type);
  }
  refuse("its voxels are of an unsupported type");
}

void selectWholeImage(itk::ImageIOBase& io) {
  itk::ImageIORegion region(io.GetNumberOfDimensions());
  for (unsigned axis = 0; axis < io.GetNumberOfDimensions(); ++axis) region.SetSize(axis, io.GetDimensions(axis));
  io.SetIORegion(region);
}

Grid gridOf(const itk::ImageIOBase& io, ReadContext& context) {
  std::vector<std::int64_t> sizes(io.GetNumberOfDimensions());
  for (unsigned axis = 0; axis < sizes.size(); ++axis) sizes[axis] = static_cast<std::int64_t>(io.GetDimensions(axis));
  Grid grid = gridOfSizes(sizes);
  const unsigned rank = std::min(io.GetNumberOfDimensions(), 3U);
  for (unsigned axis = 0; axis < rank; ++axis) {
    const double step = io.GetSpacing(axis);
    Vector direction{};
    std::copy_n(io.GetDirection(axis).begin(), rank, direction.begin());
    setAxis(grid, axis, step < 0 ? scaled(direction, -1) : direction);
    if (std::isfinite(io.GetOrigin(axis))) grid.origin[axis] = io.GetOrigin(axis);
    if (std::isnormal(step)) {
      grid.spacing[axis] = std::abs(step);
    } else if (grid.size[axis] > 1) {
      context.warnings.push_back(fmt::format("the spacing of axis {} is {}, and is taken as 1 mm", axis + 1, step));
    }
  }
  const auto spans = [&] { return spanSpace(axisOf(grid, 0), axisOf(grid, 1), axisOf(grid, 2)); };
  if (!spans() && grid.size[2] == 1) setAxis(grid, 2, unit(cross(axisOf(grid, 0), axisOf(grid, 1))));
  if (!spans()) {
    grid.direction = Grid{}.direction;
    context.warnings.emplace_back("its orientation is not valid, so the axes are taken as they are stored");
  }
  return grid;
}

class ItkReader {
 public:
  ItkReader(ItkFormat format, Bytes bytes, const OpenFile& original) : io_(newImageIo(format)) {
    io_->SetFileName(MemoryFile::canHold(bytes.size()) ? copy_.emplace(bytes).path() : original.path());
    const std::scoped_lock lock(itkMutex);
    callItk([&] { io_->ReadImageInformation(); });
  }

  Shape shape(ReadContext& context) const {
    return {gridOf(*io_, context), voxelTypeOfComponent(io_->GetComponentType()), io_->GetNumberOfComponents()};
  }

  void readInto(Image& image) {
    selectWholeImage(*io_);
    callItk([&] { io_->Read(image.data()); });
  }

 private:
  std::optional<MemoryFile> copy_;
  ImageIo io_;
};

void writeThroughItk(ItkFormat format, const Image& image, const std::filesystem::path& path) {
  const Grid& grid = image.grid();
  const ImageIo io = newImageIo(format);
  io->SetFileName(path);
  io->SetNumberOfDimensions(grid.dimension);
  for (int axis = 0; axis < grid.dimension; ++axis) {
    io->SetDimensions(axis, grid.size[axis]);
    io->SetSpacing(axis, grid.spacing[axis]);
  }
  selectWholeImage(*io);
  using enum itk::CommonEnums::IOPixel;
  io->SetPixelType(std::array{SCALAR, VECTOR, RGB, RGBA}[image.channels() - 1]);
  io->SetNumberOfComponents(image.channels());
  io->SetComponentType(componentOf(image.type()));
  io->SetUseCompression(format == ItkFormat::png);
  callItk([&] { io->Write(image.data()); });
}

/// GDCM builds its dictionaries as it is loaded, which would slow every start of the program.
ImageIo newGdcmImageIo() {
  const std::scoped_lock lock(itkMutex);
  void* const library = ::dlopen(VOXQL_ITK_GDCM_LIBRARY, RTLD_NOW);
  // itk::GDCMImageIOFactoryRegister__Private(), which does nothing the second time.
  void* const entry = library != nullptr ? ::dlsym(library, "_ZN3itk35GDCMImageIOFactoryRegister__PrivateEv") : nullptr;
  if (entry != nullptr) reinterpret_cast<void (*)()>(entry)();
  for (const auto& object : itk::ObjectFactoryBase::CreateAllInstance("itkImageIOBase")) {
    if (Bytes(object->GetNameOfClass()) == "GDCMImageIO") return static_cast<itk::ImageIOBase*>(object.GetPointer());
  }
  refuse("its compressed pixels need {}, which is not installed", VOXQL_ITK_GDCM_LIBRARY);
}

}  // namespace

Shape describeWithItk(ItkFormat format, Bytes header, const OpenFile& original, ReadContext& context) {
  return ItkReader(format, header, original).shape(context);
}

Image readWithItk(ItkFormat format, Bytes checked, const OpenFile& original, ReadContext& context) {
  ItkReader reader(format, checked, original);
  Image image = context.newImage(reader.shape(context));
  reader.readInto(image);
  return image;
}

// When a write fails, ITK's writers print, crash or say nothing. So they write only where that cannot happen.
std::string encodeWithItk(ItkFormat format, const Image& image) {
  if (format != ItkFormat::tiff) return captureFile([&](const auto& path) { writeThroughItk(format, image, path); });
  // TIFF needs a file that can seek. Each page has its tags, and each strip two numbers.
  if (!MemoryFile::canHold(image.byteCount() + image.byteCount() / 250 + 320 * image.grid().size[2])) {
    refuse("File too large (past the file size limit)");
  }
  const MemoryFile file;
  writeThroughItk(format, image, file.path());
  const OpenFile written(file.path());
  if (written.size() < image.byteCount()) refuse("the TIFF writer stopped early");
  return written.start(written.size());
}

DicomDecoder newDicomDecoder() {
  return [io = newGdcmImageIo()](Bytes bytes, Room pixels) {
    const MemoryFile file(bytes);
    io->SetFileName(file.path());
    callItk([&] {
      io->ReadImageInformation();
      if (static_cast<std::size_t>(io->GetImageSizeInBytes()) != pixels.size()) {
        refuse("the pixels are not of the size that the header gives");
      }
      selectWholeImage(*io);
      io->Read(pixels.data());
    });
  };
}

}  // namespace voxql::io
