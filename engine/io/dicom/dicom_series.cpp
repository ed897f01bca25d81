#include <deque>
#include <set>

#include "io/dicom/dicom.hpp"
#include "io/header_text.hpp"
#include "io/readers.hpp"

namespace voxql::io {
namespace {

/// A name with each run of digits as '#', to tell a slice that has lost its contents from a stray file.
std::string namePattern(Bytes name) {
  std::string pattern;
  for (const char letter : name) {
    const bool digit = letter >= '0' && letter <= '9';
    if (!digit || !pattern.ends_with('#')) pattern += digit ? '#' : letter;
  }
  return pattern;
}

Bytes classOf(const DicomFile& file) {
  return file.text(file.elements.contains(DicomTag::storageClass) ? DicomTag::storageClass : DicomTag::sopClass);
}

struct DicomFolder {
  /// A deque, since slices and elements point into these.
  std::deque<DicomFile> files;
  std::vector<std::string> strays;
  bool hasSubfolders = false;
};

DicomFolder scanFolder(const std::filesystem::path& path) {
  DicomFolder folder;
  std::set<std::filesystem::path> names;
  for (const auto& entry : std::filesystem::directory_iterator(path)) {
    if (entry.path().filename().string().starts_with('.')) continue;
    // A broken link may be a slice, so it is opened, and refused, like one.
    if (entry.is_regular_file() || !entry.exists()) names.insert(entry.path().filename());
    folder.hasSubfolders |= entry.is_directory();
  }
  for (const auto& name : names) {
    try {
      const OpenFile file(path / name);
      if (isDicom(file.start(4096))) {
        folder.files.emplace_back(file);
      } else {
        folder.strays.push_back(name);
      }
    } catch (const Fault& fault) {
      refuse("its file {}: {}", name.string(), fault.what());
    }
  }
  return folder;
}

/// Indexes, reports and notes may lie beside the slices, but nothing that was once a slice.
void requireNoLostSlice(const DicomFolder& folder, const std::vector<const DicomFile*>& images) {
  std::set<std::string> patterns;
  for (const DicomFile* image : images) patterns.insert(namePattern(image->name));
  for (const std::string& name : folder.strays) {
    if (patterns.contains(namePattern(name)) || lowerCase(name).ends_with(".dcm")) {
      refuse("its file {} is named like a slice, but it is empty, truncated or not DICOM", name);
    }
  }
  for (const DicomFile& file : folder.files) {
    if (!file.pixelTag && (classOf(file).empty() || classOf(file) == classOf(*images.front()))) {
      refuse("its file {} is truncated: it has no pixels", file.name);
    }
  }
}

std::vector<const DicomFile*> withoutCopies(const std::vector<const DicomFile*>& images, ReadContext& context) {
  std::vector<const DicomFile*> kept;
  std::map<Bytes, const DicomFile*> byUid;
  for (const DicomFile* image : images) {
    const auto [known, isNew] = byUid.emplace(image->text(DicomTag::instanceUid), image);
    if (isNew || known->second->contents.bytes() != image->contents.bytes()) kept.push_back(image);
  }
  if (kept.size() < images.size()) {
    context.warnings.push_back(fmt::format("{} exact copies of slices were left out", images.size() - kept.size()));
  }
  return kept;
}

Image readDicomImages(const std::vector<const DicomFile*>& images, ReadContext& context) {
  std::vector<DicomSlice> slices;
  for (const DicomFile* file : images) {
    const std::size_t frames = file->frameCount();
    if (frames > 1 && !file->frames.empty() && file->frames.size() != frames) {
      refuse("{} has {} frames, but describes {}", file->name, frames, file->frames.size());
    }
    if (frames > 8 * file->value(file->pixelTag.value_or(DicomTag::pixels)).size()) {
      refuse("{} is truncated: its pixels cannot fill {} frames", file->name, frames);
    }
    if (file->text(DicomTag::imageType).find("MOSAIC") != Bytes::npos) {
      refuse("{} is a mosaic of slices; convert it to NIfTI first", file->name);
    }
    for (std::size_t frame = 0; frame < frames; ++frame) slices.push_back({file, frame});
  }
  const Grid grid = arrangeSlices(slices, context);
  return readDicomPixels(slices, grid, context);
}

}  // namespace

Image readDicomFile(const OpenFile& file, ReadContext& context) {
  const DicomFile dicom(file);
  if (!dicom.pixelTag) refuse("it is DICOM without pixels: it is truncated, or it is not an image");
  return readDicomImages({&dicom}, context);
}

Image readDicomFolder(const std::filesystem::path& path, ReadContext& context) {
  const DicomFolder folder = scanFolder(path);
  std::vector<const DicomFile*> images;
  std::set<Bytes> series;
  for (const DicomFile& file : folder.files) {
    if (!file.pixelTag) continue;
    images.push_back(&file);
    context.files.push_back(path / file.name);
    series.insert(file.text(DicomTag::seriesUid));
  }
  if (images.empty()) {
    refuse("it is a folder with no DICOM slices{}",
           folder.hasSubfolders ? "; name the subfolder that holds the series" : "");
  }
  if (series.size() > 1) refuse("it holds {} DICOM series; put each in a folder of its own", series.size());
  requireNoLostSlice(folder, images);
  return readDicomImages(withoutCopies(images, context), context);
}

}  // namespace voxql::io
