#include "io/dicom/images.hpp"

#include "io/dicom/codings/codings.hpp"
#include "io/dicom/pixels.hpp"
#include "io/dicom/repeats.hpp"
#include "io/dicom/segments.hpp"
#include "io/readers.hpp"

namespace voxql::io {
namespace {

/// Frames that are parts of one picture must not be stacked.
void refuseTiles(const DicomFile& file) {
  if (file.text(tag::imageType).find("MOSAIC") != Bytes::npos)
    refuse("{} is a mosaic of slices; convert it to NIfTI first", file.name);
  const bool isSlide = file.has(tag::slideColumns) || file.storageClass() == "1.2.840.10008.5.1.4.1.1.77.1.6";
  if (isSlide && (file.frameCount() > 1 || file.word(tag::slideColumns) > file.word(tag::columns) ||
                  file.word(tag::slideRows) > file.word(tag::rows))) {
    refuse("{} is a whole slide in tiles, which is not supported; export a region of it as TIFF or PNG", file.name);
  }
}

}  // namespace

Bytes kindWithoutPixels(const DicomFile& file) {
  constexpr std::pair<Bytes, Bytes> kinds[] = {
      {"1.3.10.", "a DICOMDIR, the index of a disc, not an image; load the folder that holds the slices"},
      {"5.1.4.1.1.481.3.", "an RT structure set (RTSTRUCT), which has contours and no pixels; convert it to a mask"},
      {"5.1.4.1.1.481.4.", "an RT treatment record, not an image"},
      {"5.1.4.1.1.481.5.", "an RT plan (RTPLAN), not an image"},
      {"5.1.4.1.1.481.6.", "an RT treatment record, not an image"},
      {"5.1.4.1.1.481.7.", "an RT treatment record, not an image"},
      {"5.1.4.1.1.481.8.", "an RT ion plan (RTPLAN), not an image"},
      {"5.1.4.1.1.481.9.", "an RT treatment record, not an image"},
      {"5.1.4.1.1.4.2.", "an MR spectrum, not an image"},
      {"5.1.4.1.1.9.", "a waveform, not an image"},
      {"5.1.4.1.1.11.", "a presentation state, not an image"},
      {"5.1.4.1.1.66.1.", "a spatial registration, not an image"},
      {"5.1.4.1.1.66.3.", "a deformable registration, not an image"},
      {"5.1.4.1.1.66.5.", "a surface segmentation, which has meshes and no pixels; convert it to a mask"},
      {"5.1.4.1.1.66.6.", "a set of tracts, not an image"},
      {"5.1.4.1.1.67.", "a real world value mapping, not an image"},
      {"5.1.4.1.1.88.", "a structured report, not an image"},
      {"5.1.4.1.1.104.", "a document in DICOM, not an image"},
      {"5.1.4.39.1.", "a colour palette, not an image"},
  };
  const std::string uid = std::string(file.storageClass()) + '.';
  for (const auto& [family, kind] : kinds) {
    if (uid.starts_with("1.2.840.10008." + std::string(family))) return kind;
  }
  return {};
}

Image readDicomImages(const std::vector<const DicomFile*>& files, Bytes choice, ReadContext& context) {
  std::vector<DicomSlice> slices;
  for (const DicomFile* file : files) {
    refuseTiles(*file);
    const std::size_t frames = file->frameCount(), described = file->items(tag::frameGroups).size();
    if (frames > 1 && described > 0 && described != frames)
      refuse("{} has {} frames, but describes {}", file->name, frames, described);
    std::ranges::copy(slicesOf(*file), std::back_inserter(slices));
  }
  const bool hasSegments = isSegmentation(*files.front());
  if (!hasSegments && !choice.empty()) refuse("it is no segmentation, so \"#{}\" chooses nothing in it", choice);
  DicomStack stack = stackSlices(std::move(slices), hasSegments, context);
  if (hasSegments) return readSegments(std::move(stack), choice, context);
  stack.volumes = numberRepeats(stack.slices, context);
  return DicomPixels(stack).readAll(context);
}

Image readDicomFile(const OpenFile& file, Bytes choice, ReadContext& context) {
  const DicomFile dicom(file);
  if (dicom.pixelTag) return readDicomImages({&dicom}, choice, context);
  if (const Bytes kind = kindWithoutPixels(dicom); !kind.empty()) refuse("it is {}", kind);
  refuse("it is DICOM without pixels: it is truncated, or it is not an image");
}

}  // namespace voxql::io
