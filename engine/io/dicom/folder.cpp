#include <set>

#include "core/tasks.hpp"
#include "io/dicom/images.hpp"
#include "io/dicom/menu.hpp"
#include "io/dicom/segments.hpp"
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

struct FolderMember {
  std::string name;
  /// Set for a file with pixels.
  std::optional<MenuEntry> series;
  /// Null if it is not DICOM, or is of a series that cannot be the chosen one.
  std::unique_ptr<DicomFile> file;
};

void openMember(FolderMember& member, const std::filesystem::path& folder, Bytes choice) try {
  const OpenFile opened(folder / member.name);
  if (!isDicom(opened.start(4096))) return;
  member.file = std::make_unique<DicomFile>(opened);
  const DicomFile& file = *member.file;
  if (!file.pixelTag) return;
  member.series = {parsed<double>(file.text(tag::seriesNumber)), file.shown(tag::seriesDescription),
                   file.shown(tag::seriesUid), excerpt(file.text(tag::modality))};
  // A study can be many times the size of its series.
  if (!member.series->matches(choice) && !isSegmentation(file)) member.file.reset();
} catch (const Fault& fault) {
  refuse("its file {}: {}", member.name, fault.what());
}

std::vector<FolderMember> scanFolder(const std::filesystem::path& folder, Bytes choice) {
  std::vector<FolderMember> members;
  bool hasSubfolders = false;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (entry.path().filename().string().starts_with('.')) continue;
    // A broken link may be a slice, so it is opened, and refused, like one.
    if (entry.is_regular_file() || !entry.exists()) members.push_back({entry.path().filename()});
    hasSubfolders |= entry.is_directory();
  }
  std::ranges::sort(members, {}, &FolderMember::name);
  forEachInParallel(members.size(), [&](std::size_t at) { openMember(members[at], folder, choice); });
  if (std::ranges::any_of(members, [](const FolderMember& member) { return member.series.has_value(); }))
    return members;
  if (hasSubfolders) refuse("it is a folder with no DICOM slices; name the subfolder that holds the series");
  for (const FolderMember& member : members) {
    if (const Bytes kind = member.file ? kindWithoutPixels(*member.file) : ""; !kind.empty())
      refuse("it is a folder with no DICOM slices: {} is {}", member.name, kind);
  }
  refuse("it is a folder with no DICOM slices");
}

/// One entry for each UID, by a file that `choice` matches if there is one.
std::vector<MenuEntry> seriesIn(const std::vector<FolderMember>& members, Bytes choice) {
  std::map<std::string, std::pair<MenuEntry, std::size_t>> byUid;
  for (const FolderMember& member : members) {
    if (!member.series) continue;
    auto& [entry, files] = byUid[member.series->uid];
    if (files++ == 0 || !entry.matches(choice)) entry = *member.series;
  }
  std::vector<MenuEntry> entries;
  for (const auto& [uid, series] : byUid) {
    std::string& remark = entries.emplace_back(series.first).remark;
    remark += fmt::format("{}{} file{}", remark.empty() ? "" : ", ", series.second, series.second > 1 ? "s" : "");
  }
  return entries;
}

/// Indexes, reports and notes may lie beside the slices, but nothing that was once a slice.
void requireNoLostSlice(const std::vector<FolderMember>& members, const std::vector<const DicomFile*>& images) {
  std::set<std::string> patterns;
  for (const DicomFile* image : images) patterns.insert(namePattern(image->name));
  for (const auto& [name, series, file] : members) {
    if (series) continue;
    if (!file && (patterns.contains(namePattern(name)) || lowerCase(name).ends_with(".dcm"))) {
      refuse("its file {} is named like a slice, but it is empty, truncated or not DICOM", name);
    }
    if (file && (file->storageClass().empty() || file->storageClass() == images.front()->storageClass())) {
      refuse("its file {} is truncated: it has no pixels", name);
    }
  }
}

std::vector<const DicomFile*> withoutCopies(const std::vector<const DicomFile*>& images, ReadContext& context) {
  std::vector<const DicomFile*> kept;
  std::map<Bytes, const DicomFile*> byUid;
  for (const DicomFile* image : images) {
    const auto [known, isNew] = byUid.emplace(image->text(tag::instanceUid), image);
    if (isNew || known->second->contents.bytes() != image->contents.bytes()) kept.push_back(image);
  }
  if (kept.size() < images.size()) {
    context.warnings.push_back(fmt::format("{} exact copies of slices were left out", images.size() - kept.size()));
  }
  return kept;
}

}  // namespace

Image readDicomFolder(const std::filesystem::path& folder, Bytes choice, ReadContext& context) {
  std::vector<FolderMember> members = scanFolder(folder, choice);
  const std::vector<MenuEntry> menu = seriesIn(members, choice);
  // Archives keep each segmentation in a folder of its own, which then stands for the file.
  const bool choosesSegment = menu.size() == 1 && std::ranges::any_of(members, [](const FolderMember& member) {
                                return member.file && isSegmentation(*member.file);
                              });
  const std::string& uid = menu[choosesSegment ? 0 : chooseFrom(menu, choice, "DICOM series")].uid;
  std::vector<const DicomFile*> images;
  for (FolderMember& member : members) {
    if (!member.series || member.series->uid != uid) continue;
    // The files of one series may differ in their descriptions.
    if (!member.file) member.file = std::make_unique<DicomFile>(OpenFile(folder / member.name));
    images.push_back(member.file.get());
    context.files.push_back(folder / member.name);
  }
  requireNoLostSlice(members, images);
  return readDicomImages(withoutCopies(images, context), choosesSegment ? choice : "", context);
}

}  // namespace voxql::io
