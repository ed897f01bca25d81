// ImageJ's description has a line of key=value for each fact.
#include "io/header_text.hpp"
#include "io/tiff/tiff_stack.hpp"

namespace voxql::io {
namespace {

void readImageJSizes(const HeaderFields& fields, TiffStack& stack) {
  const auto count = [&](Bytes key) { return std::max<std::size_t>(fields.number<std::uint32_t>(key, 1), 1); };
  auto& [channels, slices, frames] = stack.sizes = {count("channels"), count("slices"), count("frames")};
  std::size_t images = count("images") > 1 ? count("images") : stack.pages.size();
  // Bio-Formats counts the colours of an RGB page as channels.
  if (channels > 1 && channels == stack.first.samples && slices * frames == stack.pages.size()) {
    channels = 1;
    images = stack.pages.size();
  }
  if (slices == 1) slices = images / (channels * frames);
  if (images < stack.pages.size() || images % (channels * frames) != 0 || images / (channels * frames) != slices) {
    refuse(
        "its {} pages are not the {} images of {} channels, {} slices and {} frames that its ImageJ description gives",
        stack.pages.size(), count("images"), count("channels"), count("slices"), count("frames"));
  }
  const std::string order = upperCase(fields("order"));
  stack.layOut(std::ranges::is_permutation(order, Bytes("CZT")) ? order : "CZT");
}

/// The resolution tags count pixels to the description's unit, and `spacing` is left out where it is 1.
void readImageJSpacing(const HeaderFields& fields, TiffStack& stack, ReadContext& context) {
  const Vector steps{1 / stack.resolution[0], 1 / stack.resolution[1], std::abs(fields.number("spacing", 1.0))};
  if (fields("unit").empty() || fields("unit").starts_with("pixel")) {
    if (steps[2] != 1 || (stack.millimetresPerResolutionUnit == 0 && steps != Vector{1, 1, 1})) {
      context.warnings.emplace_back(
          "the voxel size in its ImageJ description has no unit, and is not used; --spacing sets one");
    }
    return;
  }
  constexpr std::array<Bytes, 3> keys{"unit", "yunit", "zunit"};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const double millimetres =
        millimetresPer(fields(fields.contains(keys[axis]) ? keys[axis] : "unit"), context.warnings);
    // TIFF has no micrometre, so some writers give the resolution in centimetres beside it.
    const bool inCentimetres = axis < 2 && millimetres == 1e-3 && stack.millimetresPerResolutionUnit == 10;
    stack.spacing[axis] = steps[axis] * (inCentimetres ? 10 : millimetres);
  }
}

/// The functions 0 to 3 are polynomials of degree 1 to 4. ImageJ calibrates only grey of 8 and 16 bits.
void readImageJCalibration(const HeaderFields& fields, TiffStack& stack, ReadContext& context) {
  constexpr unsigned none = 20;
  const unsigned function = fields.number("cf", none);
  const VoxelType type = stack.first.sampleType();
  if (function == none || stack.first.samples > 1 || (type != VoxelType::uint8 && type != VoxelType::uint16)) return;
  if (function > 3 || !fields.contains("c1")) {
    context.warnings.emplace_back("its ImageJ calibration is not a polynomial, and is not applied");
    return;
  }
  for (unsigned power = 0; power <= function + 1; ++power) {
    stack.calibration.push_back(fields.number(fmt::format("c{}", power), 0.0));
  }
}

}  // namespace

bool readImageJDescription(TiffStack& stack, ReadContext& context) {
  if (!stack.description.starts_with("ImageJ=") && !stack.description.starts_with("SCIFIO=")) return false;
  HeaderFields fields;
  for (const Bytes line : wordsOf(stack.description, "\r\n")) {
    const std::size_t sign = line.find('=');
    if (sign != Bytes::npos) fields[std::string(line.substr(0, sign))] = trimmed(line.substr(sign + 1));
  }
  stack.holdsStains = true;
  readImageJSizes(fields, stack);
  readImageJSpacing(fields, stack, context);
  readImageJCalibration(fields, stack, context);
  return true;
}

}  // namespace voxql::io
