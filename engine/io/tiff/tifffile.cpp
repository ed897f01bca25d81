// Python's tifffile describes an array in JSON: its shape, slowest axis first, and perhaps a letter for each axis.
#include <nlohmann/json.hpp>

#include "io/header_text.hpp"
#include "io/tiff/tiff_stack.hpp"

namespace voxql::io {

bool readTifffileDescription(TiffStack& stack) {
  if (!stack.description.starts_with('{')) return false;
  std::vector<std::uint32_t> shape;
  std::string axes;
  bool onOnePage = false;
  try {
    const auto notes = nlohmann::json::parse(stack.description);
    notes.at("shape").get_to(shape);
    axes = upperCase(notes.value("axes", ""));
    onOnePage = notes.value("truncated", false);
  } catch (const nlohmann::json::exception&) {
    return false;
  }
  axes.resize(shape.size(), 'Z');

  // The axes of a page come last. Where the pages are not those of this array, more arrays were appended.
  double planes = 1;
  for (const std::uint32_t size : shape) planes *= size;
  planes /= static_cast<double>(stack.first.width * stack.first.height) * static_cast<double>(stack.first.samples);
  if (onOnePage ? planes < 1 : planes != static_cast<double>(stack.pages.size())) return false;
  stack.holdsStains = axes.find('C') != Bytes::npos;
  std::string order;
  for (std::size_t axis = 0; axis < shape.size() && planes > 1; planes /= shape[axis++]) {
    if (shape[axis] == 1) continue;
    const char letter = axes[axis] == 'T' ? 'T' : axes[axis] == 'C' || axes[axis] == 'S' ? 'C' : 'Z';
    if (order.find(letter) != Bytes::npos) {
      refuse(
          "it has the shape {} and does not say which axis is which, as a time series must; save it with its axes "
          "named",
          excerpt(nlohmann::json(shape).dump()));
    }
    order.insert(0, 1, letter);
    stack.sizes[Bytes("CZT").find(letter)] = shape[axis];
  }
  if (planes != 1) return false;
  stack.layOut(order);
  return true;
}

}  // namespace voxql::io
