#include "io/dicom/plane.hpp"

namespace voxql::io {
namespace {

/// In mm, with x first.
using PixelSteps = std::array<double, 2>;

struct StatedSteps {
  PixelSteps steps;
  Bytes source;
};

/// Those of the regions that picture the body, as traces and scales do not. The largest of tissue comes first.
std::vector<StatedSteps> ultrasoundSteps(const DicomFile& file) {
  constexpr unsigned twoDimensions = 1, tissue = 1, centimetres = 3, greyBar = 13, colourBar = 14;
  std::multimap<std::pair<bool, double>, PixelSteps, std::greater<>> ranked;
  for (const DicomItem& region : file.items(tag::regions)) {
    const auto number = [&](DicomTag tag) { return region.number(tag).value_or(0); };
    const unsigned type = region.word(tag::regionDataType);
    if (region.word(tag::regionFormat, twoDimensions) != twoDimensions || type == greyBar || type == colourBar ||
        region.word(tag::regionUnitX) != centimetres || region.word(tag::regionUnitY) != centimetres) {
      continue;
    }
    const double area =
        (number(tag::regionRight) - number(tag::regionLeft)) * (number(tag::regionBottom) - number(tag::regionTop));
    ranked.emplace(std::pair(type == tissue, area),
                   PixelSteps{10 * number(tag::regionStepX), 10 * number(tag::regionStepY)});
  }
  std::vector<StatedSteps> stated;
  for (const auto& [rank, steps] : ranked) stated.push_back({steps, "an ultrasound region"});
  return stated;
}

/// Every spacing that claims to be the picture's own, the best first; or else that of the detector or the film.
std::vector<StatedSteps> statedSteps(const DicomSlice& slice) {
  std::vector<StatedSteps> stated = ultrasoundSteps(*slice.file);
  const auto add = [&](DicomTag tag, Bytes source) {
    // The distance between rows comes first.
    if (const auto steps = slice->numbers(tag, 2); !steps.empty()) stated.push_back({{steps[1], steps[0]}, source});
    std::erase_if(stated, [](const StatedSteps& each) { return each.steps[0] == 0 || each.steps[1] == 0; });
  };
  add(tag::imagePlaneSpacing, "its Image Plane Pixel Spacing");
  add(tag::pixelSpacing, "its Pixel Spacing");
  if (stated.empty()) add(tag::imagerPixelSpacing, "its Imager Pixel Spacing");
  if (stated.empty()) add(tag::scannedPixelSpacing, "its Nominal Scanned Pixel Spacing");
  for (StatedSteps& each : stated) each.steps = {std::abs(each.steps[0]), std::abs(each.steps[1])};
  return stated;
}

std::string doubtOf(const DicomFile& file, const std::vector<StatedSteps>& stated) {
  if (stated.empty()) return "it states no pixel spacing, which is taken as 1 mm; set it with --spacing";
  const auto& [steps, source] = stated.front();
  for (const StatedSteps& other : stated) {
    if (std::hypot(other.steps[0] / steps[0] - 1, other.steps[1] / steps[1] - 1) < 0.01) continue;
    return fmt::format("its spacing is taken as {:.6g} by {:.6g} mm from {}, but {} has {:.6g} by {:.6g} mm", steps[0],
                       steps[1], source, other.source, other.steps[0], other.steps[1]);
  }
  for (const DicomItem& region : file.items(tag::regions)) {
    if (region.word(tag::regionRight) > file.word(tag::columns) ||
        region.word(tag::regionBottom) > file.word(tag::rows))
      return "an ultrasound region reaches outside the picture, so its spacing is wrong if that was resized";
  }
  return {};
}

/// False, and `grid` is as it was, unless the item has a valid orientation.
bool orient(Grid& grid, const DicomItem& item) {
  const std::vector<double> cosines = item.numbers(tag::orientation, 6);
  if (cosines.empty()) return false;
  const Vector across = unit({cosines[0], cosines[1], cosines[2]});
  const Vector down = unit({cosines[3], cosines[4], cosines[5]});
  const Vector normal = unit(cross(across, down));
  if (!spanSpace(across, down, normal)) return false;
  setAxis(grid, 0, across);
  setAxis(grid, 1, down);
  setAxis(grid, 2, normal);
  return true;
}

/// Nuclear medicine states its place with its detector. Views from several sides have no one place.
const DicomItem* placingDetector(const DicomFile& file) {
  const std::span<const DicomItem> detectors = file.items(tag::detectors);
  const bool oneView = detectors.size() == 1 && !file.has(tag::angularViewVector);
  return oneView || (!detectors.empty() && isReconstructed(file)) ? detectors.data() : nullptr;
}

}  // namespace

bool isReconstructed(const DicomFile& file) {
  return file.has(tag::sliceVector) ||
         (file.text(tag::modality) == "NM" && file.text(tag::imageType).find("RECON") != Bytes::npos);
}

DicomPlane::DicomPlane(const DicomSlice& slice)
    : grid(Grid::volume(slice.file->word(tag::columns), slice.file->word(tag::rows), 1)) {
  const std::vector<StatedSteps> stated = statedSteps(slice);
  if (!stated.empty()) std::ranges::copy(stated.front().steps, grid.spacing.begin());
  doubt = doubtOf(*slice.file, stated);

  const DicomItem& own = slice.file->frameItem(slice.frame);
  const DicomItem* const detector = placingDetector(*slice.file);
  // Cameras fill a detector's orientation with zeros where they know none.
  const bool byDetector = detector != nullptr && orient(grid, *detector);
  const bool oriented = byDetector || orient(grid, own);
  if (!oriented && !own.text(tag::orientation).empty()) refuse("the orientation of {} is not valid", slice.name());
  std::vector<double> at = (byDetector && detector->has(tag::position) ? *detector : own).numbers(tag::position, 3);
  placed = oriented && !at.empty();
  if (at.empty()) at = own.numbers(tag::positionInVolume, 3);
  std::ranges::copy(at, grid.origin.begin());
}

}  // namespace voxql::io
