#include "io/dicom/repeats.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "io/dicom/plane.hpp"

namespace voxql::io {
namespace {

/// An element that can tell apart slices at one position.
struct Distinction {
  enum Meaning {
    /// The same for all the slices of a volume.
    label,
    /// A label with an entry for each frame of the file.
    vector,
    /// It may run on from slice to slice.
    clock,
  };

  DicomTag tag;
  Meaning kind;
  /// Empty for those of time.
  Bytes name;
};

/// The first that differs decides the order.
constexpr Distinction distinctions[] = {
    {tag::seriesNumber, Distinction::label, "series number"},
    {tag::energyWindowVector, Distinction::vector, "energy window"},
    {tag::detectorVector, Distinction::vector, "detector"},
    {tag::phaseVector, Distinction::vector},
    {tag::rotationVector, Distinction::vector},
    {tag::heartbeatVector, Distinction::vector, "R-R interval"},
    {tag::timeSlotVector, Distinction::vector},
    {tag::angularViewVector, Distinction::vector, "angle"},
    {tag::timeSliceVector, Distinction::vector},
    {tag::temporalIndex, Distinction::label},
    {tag::temporalPosition, Distinction::label},
    {tag::respiratoryPhase, Distinction::label},
    {tag::cardiacPhase, Distinction::label},
    {tag::cardiacDelay, Distinction::clock},
    {tag::frameReferenceTime, Distinction::clock},
    {tag::frameDateTime, Distinction::clock},
    {tag::acquisitionDateTime, Distinction::clock},
    {tag::acquisitionDate, Distinction::clock},
    {tag::acquisitionTime, Distinction::clock},
    {tag::acquisitionNumber, Distinction::clock},
    {tag::triggerTime, Distinction::clock},
    {tag::echoTime, Distinction::label, "echo"},
    {tag::effectiveEchoTime, Distinction::label, "echo"},
    {tag::echoNumber, Distinction::label, "echo"},
    {tag::bValue, Distinction::label, "b-value"},
    {tag::imageType, Distinction::label, "image type"},
    {tag::dimensionIndices, Distinction::clock},
    {tag::contentTime, Distinction::clock},
    {tag::instanceNumber, Distinction::clock},
};

/// DICOM's dates and times are in order as text.
using Mark = std::pair<std::vector<double>, Bytes>;

Mark markOf(const DicomSlice& slice, const Distinction& distinction) {
  const DicomTag tag = distinction.tag;
  if (tag.form == DicomTag::text) return {{}, slice->text(tag)};
  if (distinction.kind == Distinction::vector) return {{slice->number(tag, slice.frame).value_or(0)}, {}};
  return {slice->numbers(tag, tag.form == DicomTag::uint32 ? slice->element(tag).value.size() / 4 : 1), {}};
}

struct Repeat {
  DicomSlice* slice;
  std::vector<Mark> marks;
};

/// The slices at one position.
using Repeats = std::vector<Repeat>;

void requireAsManyAtEach(const std::vector<Repeats>& positions) {
  const auto [fewest, most] = std::ranges::minmax_element(positions, {}, &Repeats::size);
  if (fewest->size() == most->size()) return;
  refuse(
      "{} and {} lie at the same position, which has {} slices while that of {} has {}: they are duplicates, or "
      "slices are missing from a time series",
      most->at(0).slice->name(), most->at(1).slice->name(), most->size(), fewest->front().slice->name(),
      fewest->size());
}

void putInOrder(Repeats& repeats, const std::vector<Distinction>& stated) {
  for (Repeat& repeat : repeats) {
    for (const Distinction& distinction : stated) repeat.marks.push_back(markOf(*repeat.slice, distinction));
  }
  std::ranges::stable_sort(repeats, {}, &Repeat::marks);
  for (std::size_t at = 1; at < repeats.size(); ++at) {
    const Repeat &earlier = repeats[at - 1], &later = repeats[at];
    if (earlier.marks == later.marks && earlier.slice->file != later.slice->file) {
      refuse("{} and {} lie at the same position, and nothing tells which came first; they may be duplicates",
             earlier.slice->name(), later.slice->name());
    }
    later.slice->volume = at;
  }
}

void requireSameLabels(const std::vector<Repeats>& positions, std::size_t mark, Bytes name) {
  for (const Repeats& repeats : positions) {
    for (std::size_t volume = 0; volume < repeats.size(); ++volume) {
      const Repeat& first = positions.front()[volume];
      if (repeats[volume].marks[mark] == first.marks[mark]) continue;
      refuse("its positions repeat, but slices are missing from the volumes: {} and {} differ in {}",
             first.slice->name(), repeats[volume].slice->name(), name.empty() ? "their point in time" : name);
    }
  }
}

}  // namespace

bool isFilm(const DicomSlice& first) {
  const DicomFile& file = *first.file;
  if (isReconstructed(file) || file.has(tag::frameOffsets) || file.has(tag::sliceLocations)) return false;
  const auto isVector = [&](const Distinction& each) { return each.kind == Distinction::vector && file.has(each.tag); };
  if (file.number(tag::frameTime) > 0 || !file.text(tag::frameTimeVector).empty() ||
      file.has(tag::primaryAngleVector) || file.has(tag::secondaryAngleVector) ||
      std::ranges::any_of(distinctions, isVector)) {
    return true;
  }
  if (file.text(tag::modality) == "NM" && file.text(tag::imageType).find("DYNAMIC") != Bytes::npos) return true;
  constexpr std::array<Bytes, 7> filming{"ES", "IVUS", "NM", "RF", "RTIMAGE", "US", "XA"};
  return first->number(tag::spacingBetweenSlices).value_or(0) == 0 &&
         first->number(tag::sliceThickness).value_or(0) == 0 &&
         (std::ranges::count(filming, file.text(tag::modality)) > 0 || first->has(tag::frameDateTime));
}

std::size_t numberRepeats(std::vector<DicomSlice>& slices, ReadContext& context) {
  std::vector<Repeats> positions(slices.back().z + 1);
  if (positions.size() == slices.size()) return 1;
  for (DicomSlice& slice : slices) positions[slice.z].push_back({&slice});
  requireAsManyAtEach(positions);
  std::vector<Distinction> stated;
  std::ranges::copy_if(distinctions, std::back_inserter(stated), [&](const Distinction& each) {
    return std::ranges::any_of(slices, [&](const DicomSlice& slice) { return slice->has(each.tag); });
  });
  for (Repeats& repeats : positions) putInOrder(repeats, stated);

  const Repeats& first = positions.front();
  std::set<Bytes> besidesTime;
  bool explained = false;
  for (std::size_t mark = 0; mark < stated.size(); ++mark) {
    const auto& [tag, kind, name] = stated[mark];
    if (std::ranges::all_of(first, [&](const Repeat& each) { return each.marks[mark] == first[0].marks[mark]; }))
      continue;
    if (kind != Distinction::clock) requireSameLabels(positions, mark, name);
    if (!name.empty()) besidesTime.insert(name);
    if (tag.code == tag::instanceNumber.code && !explained)
      context.warnings.emplace_back("its positions repeat with no times, so its frames go by instance number");
    explained = true;
  }
  if (!besidesTime.empty())
    context.warnings.push_back(fmt::format("its frames differ in {}", fmt::join(besidesTime, " and ")));
  if (const double taken = slices.front()->number(tag::temporalPositionCount).value_or(0);
      taken > static_cast<double>(first.size())) {
    context.warnings.push_back(
        fmt::format("frames may be missing: it has {} of the {} that were taken", first.size(), taken));
  }
  return first.size();
}

}  // namespace voxql::io
