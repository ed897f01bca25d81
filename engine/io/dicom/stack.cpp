#include "io/dicom/stack.hpp"

#include <numbers>

#include "core/limits.hpp"
#include "io/dicom/plane.hpp"
#include "io/dicom/repeats.hpp"

namespace voxql::io {
namespace {

struct PlacedSlice {
  DicomSlice slice;
  Vector position;
};

struct SliceGap {
  double width;
  DicomSlice next;
};

void requireSamePlane(const Grid& first, const DicomSlice& firstSlice, const Grid& other, const DicomSlice& slice) {
  const auto require = [&](bool same, Bytes property) {
    if (!same) refuse("{} and {} differ in {}, so they are not one volume", firstSlice.name(), slice.name(), property);
  };
  require(other.size == first.size, "size");
  for (std::size_t axis = 0; axis < 2; ++axis) {
    require(std::abs(other.spacing[axis] / first.spacing[axis] - 1) < 1e-3, "spacing");
    require(length(difference(axisOf(other, axis), axisOf(first, axis))) < 1e-3, "orientation");
  }
}

std::optional<double> statedStep(const DicomSlice& slice, DicomTag tag = tag::spacingBetweenSlices) {
  const double step = std::abs(slice->number(tag).value_or(0));
  return step > 0 ? std::optional(step) : std::nullopt;
}

double assumedStep(const DicomSlice& slice, ReadContext& context) {
  const auto thickness = statedStep(slice, tag::sliceThickness);
  context.warnings.push_back(fmt::format("the spacing between its slices is missing, and is taken as {}{} mm",
                                         thickness ? "their thickness of " : "", thickness.value_or(1)));
  return thickness.value_or(1);
}

double instanceOf(const DicomSlice& slice) { return slice.file->number(tag::instanceNumber).value_or(0); }

/// A file's own position is that of its first frame only.
bool hasOwnPosition(const DicomSlice& slice) {
  const DicomTag tag = slice->text(tag::position).empty() ? tag::positionInVolume : tag::position;
  return slice->has(tag) && (slice->holderOf(tag) != slice.file || slice.file->frameCount() == 1);
}

void sortByInstance(std::vector<DicomSlice>& slices, ReadContext& context) {
  for (const DicomSlice& slice : slices) {
    if (slice.frame > 0)
      refuse("{} has frames with no positions, so it makes no volume with other files; load it alone",
             slice.file->name);
  }
  std::ranges::stable_sort(slices, {}, instanceOf);
  for (std::size_t at = 1; at < slices.size(); ++at) {
    if (instanceOf(slices[at]) == instanceOf(slices[at - 1]) + 1) continue;
    refuse("its slices have no positions, and the numbers of {} and {} do not follow each other: slices may be missing",
           slices[at - 1].name(), slices[at].name());
  }
  context.warnings.emplace_back("its slices have no positions, so they were ordered by their instance numbers");
}

/// Each slice's number in its own volume, from 0.
std::vector<double> countSlices(const std::vector<DicomSlice>& slices) {
  std::vector<double> numbers;
  std::map<std::array<std::optional<double>, 3>, double> counts;
  for (const DicomSlice& slice : slices) {
    double& count = counts[{slice->number(tag::temporalIndex), slice->number(tag::temporalPosition),
                            slice->number(tag::segmentOfFrame)}];
    ++count;
    numbers.push_back(slice->number(tag::sliceVector, slice.frame).value_or(count) - 1);
  }
  for (const auto& [volume, count] : counts) {
    if (count != counts.begin()->second) refuse("its slices have no positions, and some are missing");
  }
  return numbers;
}

/// How far along the normal each slice lies, where they do not each state their position.
std::vector<double> inferHeights(const std::vector<DicomSlice>& slices, ReadContext& context) {
  const DicomSlice& first = slices.front();
  if (slices.back().file == first.file) {
    if (slices.size() == 1 || isFilm(first)) return std::vector<double>(slices.size());
    for (const DicomTag tag : {tag::frameOffsets, tag::sliceLocations}) {
      std::vector<double> heights = first->numbers(tag, slices.size());
      if (heights.empty()) continue;
      const double start = heights.front();
      for (double& height : heights) height -= start;
      return heights;
    }
  }
  std::vector<double> heights = countSlices(slices);
  if (std::ranges::max(heights) == 0) return heights;
  const auto stated = statedStep(first);
  // Only nuclear medicine gives the step's sign a meaning.
  const bool isSigned = first->has(tag::sliceVector) || first->text(tag::modality) == "NM";
  const bool backwards = isSigned && first->number(tag::spacingBetweenSlices).value_or(0) < 0;
  const double step = stated ? *stated : assumedStep(first, context);
  for (double& height : heights) height *= backwards ? -step : step;
  return heights;
}

/// Sorted along the normal.
std::vector<PlacedSlice> place(std::vector<DicomSlice> slices, ReadContext& context) {
  const bool stated = std::ranges::all_of(slices, hasOwnPosition);
  if (!stated && slices.back().file != slices.front().file) sortByInstance(slices, context);
  const std::vector<double> heights = stated ? std::vector<double>() : inferHeights(slices, context);
  const Grid first = DicomPlane(slices.front()).grid;
  const Vector normal = axisOf(first, 2);
  std::vector<PlacedSlice> placed;
  for (const DicomSlice& slice : slices) {
    const Grid plane = DicomPlane(slice).grid;
    requireSamePlane(first, slices.front(), plane, slice);
    const Vector position = stated ? plane.origin : difference(first.origin, scaled(normal, -heights[placed.size()]));
    if (!std::isfinite(length(position))) refuse("the position of {} is not valid", slice.name());
    placed.push_back({slice, position});
  }
  std::ranges::stable_sort(placed, {}, [&](const PlacedSlice& each) { return dot(each.position, normal); });
  return placed;
}

/// Numbers the positions as they come, and returns the gaps between them.
std::vector<SliceGap> numberPositions(std::vector<PlacedSlice>& placed, const Grid& plane) {
  const double same = std::min({1e-3, plane.spacing[0] / 100, plane.spacing[1] / 100});
  std::vector<SliceGap> gaps;
  Vector last = placed.front().position;
  for (PlacedSlice& each : placed) {
    if (const double gap = dot(difference(each.position, last), axisOf(plane, 2)); gap > same) {
      gaps.push_back({gap, each.slice});
      last = each.position;
    }
    each.slice.z = gaps.size();
  }
  return gaps;
}

/// The step of a segmentation, of which each gap is a whole number.
double stepOfSegments(const DicomSlice& slice, const std::vector<SliceGap>& gaps, ReadContext& context) {
  const auto divides = [&](double step) {
    return std::ranges::all_of(gaps, [&](const SliceGap& gap) {
      const double rest = std::abs(std::remainder(gap.width, step));
      return gap.width > step / 2 && rest < std::max(0.02 * step, 0.002 * gap.width);
    });
  };
  const auto stated = statedStep(slice), thickness = statedStep(slice, tag::sliceThickness);
  if (stated && divides(*stated)) return *stated;
  if (!stated && !thickness)
    refuse("it is a segmentation with no spacing between slices, so empty frames that were left out cannot be placed");
  const double narrowest = std::ranges::min(gaps, {}, &SliceGap::width).width;
  // Slices that touch or overlap have no others between them.
  if (thickness && narrowest < 1.02 * *thickness) return narrowest;
  if (!stated && divides(thickness.value_or(0))) return assumedStep(slice, context);
  context.warnings.push_back(fmt::format(
      "the spacing between its slices is taken as {:.6g} mm, which is too wide if empty frames were left out there",
      narrowest));
  return narrowest;
}

void leaveRoomForOmitted(std::vector<PlacedSlice>& placed, const std::vector<SliceGap>& gaps, ReadContext& context) {
  const double step = stepOfSegments(placed.front().slice, gaps, context);
  std::vector<double> numbers{0};
  for (const SliceGap& gap : gaps) numbers.push_back(numbers.back() + std::round(gap.width / step));
  if (!(numbers.back() < limits::axisLength))
    refuse("its frames span {:.0f} slices, past the limit of {}", numbers.back() + 1, limits::axisLength);
  for (PlacedSlice& each : placed) each.slice.z = static_cast<std::size_t>(numbers[each.slice.z]);
}

/// The step from one slice to the next.
Vector requireEvenSteps(const std::vector<PlacedSlice>& placed, const std::vector<SliceGap>& gaps) {
  const Vector step = scaled(difference(placed.back().position, placed.front().position),
                             gaps.empty() ? 0 : 1 / static_cast<double>(placed.back().slice.z));
  // Positions are often printed with two decimals.
  const double tolerance = gaps.empty() ? 0.015 : std::clamp(0.015, 0.01 * length(step), 0.1 * length(step));
  for (const auto& [slice, position] : placed) {
    const Vector moved = difference(position, placed.front().position);
    if (length(difference(moved, scaled(step, static_cast<double>(slice.z)))) <= tolerance) continue;
    const auto [narrowest, widest] = std::ranges::minmax_element(gaps, {}, &SliceGap::width);
    if (gaps.empty() || widest->width - narrowest->width < tolerance / 2)
      refuse("{} is out of line with the other slices", slice.name());
    refuse("slices are missing or unevenly spaced: {} is {:.6g} mm from the one before it, and others {:.6g} mm",
           widest->next.name(), widest->width, narrowest->width);
  }
  return step;
}

/// Even positions do not show that slices are missing at an end, or that every other one is.
void checkNumbering(const std::vector<DicomSlice>& slices, double gap, ReadContext& context) {
  const DicomFile& file = *slices.front().file;
  if (file.frameCount() > 1) return;
  const auto count = static_cast<double>(slices.size());
  const auto [lowest, highest] = std::ranges::minmax(slices, {}, instanceOf);
  const bool numbersSkip = instanceOf(highest) - instanceOf(lowest) >= count;
  if (const double stated = statedStep(slices.front()).value_or(gap); numbersSkip && gap > 1.5 * stated) {
    refuse("slices are missing: they lie {:.6g} mm apart, but were taken {:.6g} mm apart", gap, stated);
  }
  if (const double taken = file.number(tag::imagesInAcquisition).value_or(0); taken > count) {
    context.warnings.push_back(fmt::format("slices may be missing: it has {} of the {} that were taken", count, taken));
  } else if (numbersSkip || instanceOf(lowest) > 1) {
    context.warnings.push_back(fmt::format("slices may be missing: its {} slices are numbered from {} to {}", count,
                                           instanceOf(lowest), instanceOf(highest)));
  }
}

}  // namespace

Shape DicomStack::shape(VoxelType type, std::size_t channels) const {
  Shape whole(grid, type, channels, volumes);
  whole.notes.placed = placed;
  return whole;
}

DicomStack stackSlices(std::vector<DicomSlice> slices, bool isSegmentation, ReadContext& context) {
  const DicomPlane plane(slices.front());
  if (!plane.doubt.empty()) context.warnings.push_back(plane.doubt);
  DicomStack stack{.file = slices.front().file, .grid = plane.grid, .placed = plane.placed};
  std::vector<PlacedSlice> placed = place(std::move(slices), context);
  const std::vector<SliceGap> gaps = numberPositions(placed, plane.grid);
  if (isSegmentation && !gaps.empty()) leaveRoomForOmitted(placed, gaps, context);
  const Vector step = requireEvenSteps(placed, gaps), normal = axisOf(plane.grid, 2);
  for (const PlacedSlice& each : placed) stack.slices.push_back(each.slice);
  const DicomSlice& first = stack.slices.front();
  if (placed.size() > 1 && !isSegmentation) checkNumbering(stack.slices, dot(step, normal), context);

  stack.grid.size[2] = stack.slices.back().z + 1;
  stack.grid.origin = placed.front().position;
  if (gaps.empty()) {
    const auto thickness = isSegmentation ? statedStep(first, tag::sliceThickness) : std::nullopt;
    stack.grid.spacing[2] = statedStep(first).value_or(thickness.value_or(1));
    return stack;
  }
  stack.grid.spacing[2] = length(step);
  if (const double tilt = length(cross(unit(step), normal)); tilt > 5e-3) {
    setAxis(stack.grid, 2, unit(step));
    context.warnings.push_back(fmt::format("its slices are tilted by {:.1f} degrees, which distances do not allow for",
                                           std::asin(std::min(tilt, 1.0)) * 180 / std::numbers::pi));
  }
  return stack;
}

}  // namespace voxql::io
