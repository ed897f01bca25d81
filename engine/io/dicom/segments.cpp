#include "io/dicom/segments.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "core/tasks.hpp"
#include "core/voxel_types.hpp"
#include "io/dicom/menu.hpp"
#include "io/dicom/pixels.hpp"

namespace voxql::io {
namespace {

unsigned segmentOf(const DicomSlice& slice) { return slice->word(tag::segmentOfFrame, 1); }

/// Those that the file describes, which need not have a frame, and those that its frames name.
std::vector<unsigned> segmentNumbers(const DicomStack& stack) {
  std::set<unsigned> numbers;
  for (const DicomItem& segment : stack.file->items(tag::segments)) {
    if (segment.has(tag::segmentNumber)) numbers.insert(segment.word(tag::segmentNumber));
  }
  if (numbers.size() > 1 && !stack.slices.front()->has(tag::segmentOfFrame))
    refuse("it has {} segments, but its frames do not say which is theirs", numbers.size());
  if (numbers.size() == 1) numbers.clear();
  for (const DicomSlice& slice : stack.slices) {
    // Each file numbers its segments by itself.
    if (slice.file != stack.file && (numbers.size() > 1 || slice.file->items(tag::segments).size() > 1))
      refuse("it holds several files of segments, such as {}; load one of them", slice.file->name);
    numbers.insert(segmentOf(slice));
  }
  return {numbers.begin(), numbers.end()};
}

unsigned chosenSegment(const DicomFile& file, Bytes choice) {
  const std::span<const DicomItem> segments = file.items(tag::segments);
  std::vector<MenuEntry> menu;
  for (const DicomItem& segment : segments)
    menu.push_back({segment.number(tag::segmentNumber), segment.shown(tag::segmentLabel)});
  return segments[chooseFrom(menu, choice, "segments")].word(tag::segmentNumber);
}

void requireOneFrameEach(const DicomStack& stack) {
  std::set<std::pair<std::size_t, std::size_t>> taken;
  for (const DicomSlice& slice : stack.slices) {
    if (taken.emplace(slice.volume, slice.z).second) continue;
    refuse("{} lies at the same position as another frame of its segment", slice.name());
  }
}

struct PaintedSegment {
  std::vector<std::uint32_t> voxels;
  std::size_t layer = 0;
};

std::vector<PaintedSegment> decodeSegments(const DicomStack& stack) {
  const DicomPixels pixels(stack);
  if (pixels.type() != VoxelType::uint8) refuse("it is a binary segmentation, but its pixels are not bits or bytes");
  std::vector<PaintedSegment> segments(stack.volumes);
  forEachInParallel(segments.size(), [&](std::size_t index) {
    ByteBuffer frame(pixels.sliceBytes());
    const Bytes inside = frame.bytes();
    for (const DicomSlice& slice : stack.slices) {
      if (slice.volume != index) continue;
      pixels.read(slice, frame.room());
      for (std::size_t at = 0; (at = inside.find_first_not_of('\0', at)) != Bytes::npos; ++at)
        segments[index].voxels.push_back(slice.z * inside.size() + at);
    }
  });
  return segments;
}

/// Puts each segment in the first layer where it overlaps no other. Returns how many layers that takes.
std::size_t assignLayers(std::vector<PaintedSegment>& segments, std::size_t voxelCount) {
  std::vector<std::vector<bool>> layers;
  for (PaintedSegment& segment : segments) {
    const auto isFree = [&](const std::vector<bool>& taken) {
      return std::ranges::none_of(segment.voxels, [&](std::uint32_t voxel) { return taken[voxel]; });
    };
    segment.layer = std::ranges::find_if(layers, isFree) - layers.begin();
    if (segment.layer == layers.size()) layers.emplace_back(voxelCount);
    for (const std::uint32_t voxel : segment.voxels) layers[segment.layer][voxel] = true;
  }
  return layers.size();
}

Image paintSegments(DicomStack stack, const std::vector<unsigned>& numbers, ReadContext& context) {
  const std::size_t voxelCount = Shape(stack.grid, VoxelType::uint8).grid.voxelCount();
  std::vector<PaintedSegment> segments = decodeSegments(stack);
  stack.volumes = assignLayers(segments, voxelCount);
  if (stack.volumes > 1) {
    context.warnings.push_back(
        fmt::format("its segments overlap, so it has {} frames of labels; to load one segment, add its #number or "
                    "#name to the path",
                    stack.volumes));
  }
  Image image = context.newImage(stack.shape(numbers.back() > 255 ? VoxelType::uint16 : VoxelType::uint8));
  std::ranges::fill(roomOf(image), 0);
  withVoxelType(image.type(), [&]<typename T>(T) {
    for (std::size_t index = 0; index < segments.size(); ++index) {
      const std::span<T> layer = image.voxels<T>().subspan(segments[index].layer * voxelCount);
      for (const std::uint32_t voxel : segments[index].voxels) layer[voxel] = static_cast<T>(numbers[index]);
    }
  });
  return image;
}

}  // namespace

bool isSegmentation(const DicomFile& file) {
  return file.has(tag::segmentationType) || file.text(tag::modality) == "SEG";
}

Image readSegments(DicomStack stack, Bytes choice, ReadContext& context) {
  const DicomFile& file = *stack.file;
  const Bytes type = file.text(tag::segmentationType);
  if (type == "LABELMAP") {
    if (!choice.empty()) refuse("it is a label map, whose voxels are its segments' numbers; load it without the #");
    requireOneFrameEach(stack);
    return DicomPixels(stack).readAll(context);
  }
  std::vector<unsigned> numbers = segmentNumbers(stack);
  if (!choice.empty()) {
    const unsigned chosen = chosenSegment(file, choice);
    if (numbers.size() > 1) {
      std::erase_if(stack.slices, [&](const DicomSlice& slice) { return segmentOf(slice) != chosen; });
      numbers = {chosen};
    }
  }
  stack.volumes = numbers.size();
  for (DicomSlice& slice : stack.slices)
    slice.volume = std::ranges::lower_bound(numbers, segmentOf(slice)) - numbers.begin();
  requireOneFrameEach(stack);
  if (numbers.size() > 1) {
    if (type != "FRACTIONAL") return paintSegments(std::move(stack), numbers, context);
    context.warnings.push_back(
        fmt::format("its segments hold fractions, so each is a frame: {}", fmt::join(numbers, ", ")));
  }
  return DicomPixels(stack).readAll(context);
}

}  // namespace voxql::io
