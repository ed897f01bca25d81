#include "io/itk/itk_bridge.hpp"

#include "io/itk/itk_prelude.hpp"

#include <dlfcn.h>
#include <itkImageIOBase.h>
#include <unistd.h>

#include <cerrno>
#include <clocale>
#include <mutex>

#include "core/system/process.hpp"
#include "core/text.hpp"

namespace voxql::io {
namespace {

/// GDCM builds its dictionaries as it is loaded, which would slow every start of the program.
itk::ImageIOBase::Pointer newGdcmImageIo() {
  static std::mutex factories;
  const std::scoped_lock lock(factories);
  void* const library = ::dlopen(VOXQL_ITK_GDCM_LIBRARY, RTLD_NOW);
  // itk::GDCMImageIOFactoryRegister__Private(), which does nothing the second time.
  void* const entry = library != nullptr ? ::dlsym(library, "_ZN3itk35GDCMImageIOFactoryRegister__PrivateEv") : nullptr;
  if (entry != nullptr) reinterpret_cast<void (*)()>(entry)();
  for (const auto& object : itk::ObjectFactoryBase::CreateAllInstance("itkImageIOBase")) {
    if (Bytes(object->GetNameOfClass()) == "GDCMImageIO") return static_cast<itk::ImageIOBase*>(object.GetPointer());
  }
  refuse("its compressed pixels need {}, which is not installed", VOXQL_ITK_GDCM_LIBRARY);
}

/// ITK opens files only by name. After a refusal, the child's end closes the file.
void decodeWithItk(itk::ImageIOBase& io, Bytes bytes, Room pixels) {
  const int file = openMemoryFile();
  while (!bytes.empty()) {
    const ssize_t written = ::write(file, bytes.data(), bytes.size());
    if (written < 0) refuseForSystem(errno);
    bytes.remove_prefix(written);
  }
  io.SetFileName(pathOfDescriptor(file).string());
  io.ReadImageInformation();
  if (static_cast<std::size_t>(io.GetImageSizeInBytes()) != pixels.size()) {
    refuse("the pixels are not of the size that the header gives");
  }
  itk::ImageIORegion region(io.GetNumberOfDimensions());
  for (unsigned axis = 0; axis < io.GetNumberOfDimensions(); ++axis) region.SetSize(axis, io.GetDimensions(axis));
  io.SetIORegion(region);
  io.Read(pixels.data());
  ::close(file);
}

}  // namespace

DicomDecoder newDicomDecoder() {
  // ITK parses numbers in the thread's locale, which may have a decimal comma.
  static const locale_t plain = ::newlocale(LC_ALL_MASK, "C", nullptr);
  return [io = newGdcmImageIo()](Bytes bytes, Room pixels) {
    ::uselocale(plain);
    try {
      decodeWithItk(*io, bytes, pixels);
    } catch (const itk::ExceptionObject& exception) {
      // The cause comes last, after the names of ITK's classes.
      const Bytes text = trimmed(exception.GetDescription());
      refuse("ITK refuses it: {}", trimmed(text.substr(text.rfind(':') + 1)));
    }
  };
}

}  // namespace voxql::io
