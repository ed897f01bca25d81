// An OME description is XML. It may describe several images, whose planes may be in several files.
#include <pugixml.hpp>
#include <set>

#include "io/header_text.hpp"
#include "io/tiff/tiff_stack.hpp"

namespace voxql::io {
namespace {

/// The children of this name, in whichever namespace.
std::vector<pugi::xml_node> omeChildren(pugi::xml_node parent, Bytes name) {
  std::vector<pugi::xml_node> children;
  std::ranges::copy_if(parent, std::back_inserter(children), [&](pugi::xml_node child) {
    const Bytes whole = child.name();
    return whole.substr(whole.find(':') + 1) == name;
  });
  return children;
}

template <typename T>
T omeNumber(pugi::xml_node element, const std::string& name, T otherwise) {
  const Bytes value = trimmed(element.attribute(name.c_str()).value());
  return value.empty() ? otherwise : requireNumber<T>(value, name);
}

/// Gives the planes that are in this file their positions. `names` are the file's UUID and its name.
void placeOmePlanes(pugi::xml_node pixels, const std::array<Bytes, 2>& names, TiffStack& stack) {
  const auto size = [&](const char* name) {
    return std::max<std::size_t>(omeNumber<std::uint32_t>(pixels, name, 1), 1);
  };
  stack.sizes = {std::max<std::size_t>(size("SizeC") / stack.first.samples, 1), size("SizeZ"), size("SizeT")};
  Bytes order = pixels.attribute("DimensionOrder").as_string("XYZCT");
  if (!std::ranges::is_permutation(order, Bytes("XYZCT"))) refuse("its OME description has no valid DimensionOrder");
  std::vector<pugi::xml_node> runs = omeChildren(pixels, "TiffData");
  if (runs.empty()) runs.emplace_back();
  for (const pugi::xml_node run : runs) {
    const auto isElsewhere = [&](pugi::xml_node file) {
      return trimmed(file.child_value()) != names[0] && file.attribute("FileName").value() != names[1];
    };
    if (std::ranges::any_of(omeChildren(run, "UUID"), isElsewhere)) continue;
    const auto number = [&](const char* name) -> std::size_t { return omeNumber<std::uint32_t>(run, name, 0); };
    TiffStack::Position position{number("FirstC"), number("FirstZ"), number("FirstT")};
    const std::size_t pageCount = stack.pages.back() + 1;
    const auto count = omeNumber<std::size_t>(run, "PlaneCount", run.attribute("IFD").empty() ? pageCount : 1);
    for (std::size_t page = number("IFD"), placed = 0; placed < count; ++page, ++placed) {
      if (page < stack.pages.front()) refuse("its OME description takes a thumbnail for one of its planes");
      if (page >= pageCount)
        refuse("it is truncated: it lacks page {} of those that its OME description gives", page + 1);
      if (!stack.planes.emplace(page, position).second) refuse("its OME description gives page {} twice", page + 1);
      position = stack.after(position, order);
      if (position == TiffStack::Position{}) break;
    }
  }
}

/// Makes the stack one of only the channels, slices and frames that this file has.
void keepOmePlanesPresent(TiffStack& stack, ReadContext& context) {
  const TiffStack::Position stated = stack.sizes;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    std::map<std::size_t, std::size_t> ranks;
    for (const auto& [page, position] : stack.planes) ranks[position[axis]] = 0;
    stack.sizes[axis] = 0;
    for (auto& [index, rank] : ranks) rank = stack.sizes[axis]++;
    for (auto& [page, position] : stack.planes) position[axis] = ranks[position[axis]];
  }
  std::set<TiffStack::Position> distinct;
  for (const auto& [page, position] : stack.planes) distinct.insert(position);
  const auto [channels, slices, frames] = stack.sizes;
  const std::string wanted = fmt::format("the {} channels, {} slices and {} frames that its OME description gives",
                                         stated[0], stated[1], stated[2]);
  if (distinct.size() != stack.planes.size() || distinct.size() != channels * slices * frames) {
    refuse("its {} planes are an uneven part of {}; the others are missing, or in other files", stack.planes.size(),
           wanted);
  }
  if (stack.sizes != stated) {
    context.warnings.push_back(
        fmt::format("only {}, {} and {} of {} are in this file", channels, slices, frames, wanted));
  }
  if (stack.planes.size() < stack.pages.size()) {
    context.warnings.push_back(fmt::format("only its first OME image was read, which has {} of its {} pages",
                                           stack.planes.size(), stack.pages.size()));
  }
}

void readOmeSpacing(pugi::xml_node pixels, TiffStack& stack, ReadContext& context) {
  Vector spacing{};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const std::string name = fmt::format("PhysicalSize{}", "XYZ"[axis]);
    const double step = std::abs(omeNumber(pixels, name, 0.0));
    const Bytes unitName = pixels.attribute((name + "Unit").c_str()).as_string("um");
    if (step != 0) spacing[axis] = step * millimetresPer(unitName, context.warnings);
  }
  if (spacing[0] != 0 || spacing[1] != 0) stack.spacing = spacing;
  if (spacing[2] != 0) stack.spacing[2] = spacing[2];
}

}  // namespace

bool readOmeDescription(TiffStack& stack, const std::string& fileName, ReadContext& context) {
  const Bytes text = stack.description;
  if (!trimmed(text).starts_with('<') || (text.find("<OME") == Bytes::npos && text.find(":OME ") == Bytes::npos))
    return false;
  pugi::xml_document document;
  const bool sound = document.load_buffer(text.data(), text.size(), pugi::parse_default, pugi::encoding_utf8);
  const pugi::xml_node root = sound ? document.document_element() : pugi::xml_node();
  for (const pugi::xml_node image : omeChildren(root, "Image")) {
    for (const pugi::xml_node pixels : omeChildren(image, "Pixels")) {
      placeOmePlanes(pixels, {root.attribute("UUID").as_string("none"), fileName}, stack);
      if (stack.planes.empty()) continue;
      keepOmePlanesPresent(stack, context);
      readOmeSpacing(pixels, stack, context);
      stack.holdsStains = true;
      return true;
    }
  }
  context.warnings.push_back(
      fmt::format("its OME description {}, so its pages are read as slices, without their voxel size",
                  sound ? "leaves its pages to another file" : "is not valid XML"));
  return false;
}

}  // namespace voxql::io
