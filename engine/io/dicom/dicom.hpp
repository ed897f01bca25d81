#pragma once

#include <map>
#include <optional>

#include "io/geometry.hpp"
#include "io/read_context.hpp"

/// GDCM, ITK's DICOM reader, aborts on damaged headers and checks no series. It is used for compressed pixels only.
namespace voxql::io {

enum class DicomTag : std::uint32_t {
  storageClass = 0x00020002,
  transferSyntax = 0x00020010,
  imageType = 0x00080008,
  sopClass = 0x00080016,
  instanceUid = 0x00080018,
  sliceThickness = 0x00180050,
  spacingBetweenSlices = 0x00180088,
  frameTime = 0x00181063,
  frameTimeVector = 0x00181065,
  imagerPixelSpacing = 0x00181164,
  scannedPixelSpacing = 0x00182010,
  seriesUid = 0x0020000e,
  instanceNumber = 0x00200013,
  position = 0x00200032,
  orientation = 0x00200037,
  imagesInAcquisition = 0x00201002,
  samplesPerPixel = 0x00280002,
  photometric = 0x00280004,
  planarConfiguration = 0x00280006,
  frameCount = 0x00280008,
  rows = 0x00280010,
  columns = 0x00280011,
  pixelSpacing = 0x00280030,
  bitsAllocated = 0x00280100,
  bitsStored = 0x00280101,
  highBit = 0x00280102,
  pixelRepresentation = 0x00280103,
  intercept = 0x00281052,
  slope = 0x00281053,
  redDescriptor = 0x00281101,
  redTable = 0x00281201,
  greenTable = 0x00281202,
  blueTable = 0x00281203,
  frameOffsets = 0x3004000c,
  doseScaling = 0x3004000e,
  sharedGroups = 0x52009229,
  frameGroups = 0x52009230,
  floatPixels = 0x7fe00008,
  doublePixels = 0x7fe00009,
  pixels = 0x7fe00010,
};

constexpr Bytes explicitLittleEndian = "1.2.840.10008.1.2.1";

/// A file's elements up to its pixels. Making one refuses a file that is cut or malformed before their end.
struct DicomFile {
  using Elements = std::map<DicomTag, Bytes>;

  explicit DicomFile(const OpenFile& file);

  /// A frame's own value, or else the one that all share. Empty if there is none.
  Bytes value(DicomTag tag, std::size_t frame = 0) const;
  Bytes text(DicomTag tag, std::size_t frame = 0) const;
  /// The first `count` decimal numbers of an element, or none if it is absent.
  std::vector<double> numbers(DicomTag tag, std::size_t count, std::size_t frame = 0) const;
  std::optional<double> number(DicomTag tag, std::size_t frame = 0) const;
  unsigned word(DicomTag tag, unsigned otherwise) const;
  std::size_t frameCount() const;

  std::string name;
  ByteBuffer contents;
  ByteBuffer inflated;
  std::endian order = std::endian::little;
  Elements elements;
  Elements shared;
  std::vector<Elements> frames;
  std::optional<DicomTag> pixelTag;
  /// How many items hold the pixels, with their table of offsets; 0 unless they are compressed.
  std::size_t fragments = 0;
  /// Whether the pixels are stored as 16-bit words, whatever their own size.
  bool pixelWords = false;
};

/// One frame of a file.
struct DicomSlice {
  const DicomFile* file;
  std::size_t frame;
};

/// Sorts the slices along their normal and gives their grid. Refuses slices that are not one whole, even volume.
Grid arrangeSlices(std::vector<DicomSlice>& slices, ReadContext& context);

/// Decodes every frame of a file in run-length coding, whose pixels are `samples` numbers of `width` bytes.
void unpackRunLengths(const DicomFile& file, std::size_t samples, std::size_t width, Room frames);

Image readDicomPixels(const std::vector<DicomSlice>& slices, const Grid& grid, ReadContext& context);

}  // namespace voxql::io
