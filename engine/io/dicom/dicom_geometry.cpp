#include <numbers>

#include "io/dicom/dicom.hpp"

namespace voxql::io {
namespace {

std::string nameOf(const DicomSlice& slice) {
  return slice.file->frameCount() > 1 ? fmt::format("frame {} of {}", slice.frame + 1, slice.file->name)
                                      : slice.file->name;
}

/// The size, spacing and axes of one slice.
Grid planeOf(const DicomSlice& slice) {
  const DicomFile& file = *slice.file;
  Grid grid = Grid::volume(file.word(DicomTag::columns, 0), file.word(DicomTag::rows, 0), 1);
  for (const DicomTag tag : {DicomTag::scannedPixelSpacing, DicomTag::imagerPixelSpacing, DicomTag::pixelSpacing}) {
    // The distance between rows comes first.
    const std::vector<double> steps = file.numbers(tag, 2, slice.frame);
    if (!steps.empty() && steps[0] != 0 && steps[1] != 0) grid.spacing = {std::abs(steps[1]), std::abs(steps[0]), 1};
  }
  const std::vector<double> cosines = file.numbers(DicomTag::orientation, 6, slice.frame);
  if (!cosines.empty()) {
    const Vector across = unit({cosines[0], cosines[1], cosines[2]});
    const Vector down = unit({cosines[3], cosines[4], cosines[5]});
    const Vector normal = unit(cross(across, down));
    if (!spanSpace(across, down, normal)) refuse("the orientation of {} is not valid", nameOf(slice));
    setAxis(grid, 0, across);
    setAxis(grid, 1, down);
    setAxis(grid, 2, normal);
  }
  return grid;
}

void requireSamePlane(const Grid& first, const DicomSlice& firstSlice, const DicomSlice& slice) {
  const Grid other = planeOf(slice);
  const auto require = [&](bool same, Bytes property) {
    if (!same)
      refuse("{} and {} differ in {}, so they are not one volume", nameOf(firstSlice), nameOf(slice), property);
  };
  require(other.size == first.size, "size");
  for (std::size_t axis = 0; axis < 2; ++axis) {
    require(std::abs(other.spacing[axis] / first.spacing[axis] - 1) < 1e-3, "spacing");
    require(length(difference(axisOf(other, axis), axisOf(first, axis))) < 1e-3, "orientation");
  }
}

std::optional<double> statedStep(const DicomFile& file, DicomTag tag = DicomTag::spacingBetweenSlices) {
  const double step = std::abs(file.number(tag).value_or(0));
  return step > 0 ? std::optional(step) : std::nullopt;
}

std::optional<Vector> statedPosition(const DicomSlice& slice) {
  const std::vector<double> at = slice.file->numbers(DicomTag::position, 3, slice.frame);
  return at.empty() ? std::nullopt : std::optional(Vector{at[0], at[1], at[2]});
}

double instanceOf(const DicomSlice& slice) { return slice.file->number(DicomTag::instanceNumber).value_or(0); }

struct PlacedSlice {
  DicomSlice slice;
  Vector position;
};

/// For slices that do not each state their position: the frames of a classic file, or scanned film.
std::vector<PlacedSlice> placeByNumber(std::vector<DicomSlice> slices, const Vector& normal, ReadContext& context) {
  const DicomFile& first = *slices.front().file;
  const bool oneFile = slices.back().file == &first;
  if (!oneFile) {
    std::ranges::stable_sort(slices, {}, instanceOf);
    for (std::size_t at = 1; at < slices.size(); ++at) {
      if (instanceOf(slices[at]) == instanceOf(slices[at - 1]) + 1) continue;
      refuse(
          "its slices have no positions, and the numbers of {} and {} do not follow each other: slices may be missing",
          nameOf(slices[at - 1]), nameOf(slices[at]));
    }
    context.warnings.emplace_back("its slices have no positions, so they were ordered by their instance numbers");
  } else if (!first.text(DicomTag::frameTimeVector).empty() || first.number(DicomTag::frameTime).value_or(0) > 0) {
    refuse("it is a time series of {} frames; save the one to analyse as a file of its own", slices.size());
  }
  const std::vector<double> offsets = first.numbers(DicomTag::frameOffsets, oneFile ? slices.size() : 0);
  const auto step = statedStep(first) ? statedStep(first) : statedStep(first, DicomTag::sliceThickness);
  if (offsets.empty() && !step)
    context.warnings.emplace_back("the spacing between its slices is missing, and is taken as 1 mm");
  const Vector origin = statedPosition(slices.front()).value_or(Vector{});
  std::vector<PlacedSlice> placed;
  for (std::size_t at = 0; at < slices.size(); ++at) {
    const double height = offsets.empty() ? static_cast<double>(at) * step.value_or(1) : offsets[at] - offsets[0];
    placed.push_back({slices[at], difference(origin, scaled(normal, -height))});
  }
  return placed;
}

std::vector<PlacedSlice> place(const std::vector<DicomSlice>& slices, const Vector& normal, ReadContext& context) {
  std::vector<PlacedSlice> placed;
  for (const DicomSlice& slice : slices) {
    const bool own = slice.frame == 0 || (slice.frame < slice.file->frames.size() &&
                                          slice.file->frames[slice.frame].contains(DicomTag::position));
    const auto position = own ? statedPosition(slice) : std::nullopt;
    if (position) placed.push_back({slice, *position});
  }
  if (placed.size() < slices.size()) placed = placeByNumber(slices, normal, context);
  for (const PlacedSlice& each : placed) {
    if (!std::isfinite(length(each.position))) refuse("the position of {} is not valid", nameOf(each.slice));
  }
  std::ranges::stable_sort(placed, {}, [&](const PlacedSlice& each) { return dot(each.position, normal); });
  return placed;
}

/// The step from one slice to the next.
Vector requireEvenSteps(const std::vector<PlacedSlice>& placed, const Vector& normal) {
  std::vector<double> gaps;
  for (std::size_t at = 1; at < placed.size(); ++at) {
    gaps.push_back(dot(difference(placed[at].position, placed[at - 1].position), normal));
    if (gaps.back() < 1e-5) {
      refuse("{} and {} lie at the same position, as duplicates or in a time series; keep one volume",
             nameOf(placed[at - 1].slice), nameOf(placed[at].slice));
    }
  }
  const Vector step =
      scaled(difference(placed.back().position, placed.front().position), 1 / static_cast<double>(gaps.size()));
  // Positions are often printed with two decimals.
  const double tolerance = std::clamp(0.015, 0.01 * length(step), 0.1 * length(step));
  for (std::size_t at = 1; at < placed.size(); ++at) {
    const Vector moved = difference(placed[at].position, placed.front().position);
    if (length(difference(moved, scaled(step, static_cast<double>(at)))) <= tolerance) continue;
    const auto [narrowest, widest] = std::ranges::minmax_element(gaps);
    if (*widest - *narrowest < tolerance / 2)
      refuse("{} is out of line with the other slices", nameOf(placed[at].slice));
    const std::size_t before = widest - gaps.begin();
    refuse("slices are missing or unevenly spaced: {} and {} are {:.6g} mm apart, and others {:.6g} mm",
           nameOf(placed[before].slice), nameOf(placed[before + 1].slice), *widest, *narrowest);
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
  if (const double stated = statedStep(file).value_or(gap); numbersSkip && gap > 1.5 * stated) {
    refuse("slices are missing: they lie {:.6g} mm apart, but were taken {:.6g} mm apart", gap, stated);
  }
  if (const double taken = file.number(DicomTag::imagesInAcquisition).value_or(0); taken > count) {
    context.warnings.push_back(fmt::format("slices may be missing: it has {} of the {} that were taken", count, taken));
  } else if (numbersSkip || instanceOf(lowest) > 1) {
    context.warnings.push_back(fmt::format("slices may be missing: its {} slices are numbered from {} to {}", count,
                                           instanceOf(lowest), instanceOf(highest)));
  }
}

}  // namespace

Grid arrangeSlices(std::vector<DicomSlice>& slices, ReadContext& context) {
  Grid grid = planeOf(slices.front());
  if (slices.size() == 1) {
    grid.origin = statedPosition(slices.front()).value_or(Vector{});
    grid.spacing[2] = statedStep(*slices.front().file).value_or(1);
    return grid;
  }
  for (const DicomSlice& slice : slices) requireSamePlane(grid, slices.front(), slice);
  const Vector normal = axisOf(grid, 2);
  const std::vector<PlacedSlice> placed = place(slices, normal, context);
  const Vector step = requireEvenSteps(placed, normal);
  std::ranges::transform(placed, slices.begin(), &PlacedSlice::slice);
  checkNumbering(slices, dot(step, normal), context);

  grid.size[2] = slices.size();
  grid.origin = placed.front().position;
  grid.spacing[2] = length(step);
  if (const double tilt = length(cross(unit(step), normal)); tilt > 5e-3) {
    setAxis(grid, 2, unit(step));
    context.warnings.push_back(fmt::format("its slices are tilted by {:.1f} degrees, which distances do not allow for",
                                           std::asin(std::min(tilt, 1.0)) * 180 / std::numbers::pi));
  }
  return grid;
}

}  // namespace voxql::io
