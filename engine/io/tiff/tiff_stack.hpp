#pragma once

#include <map>

#include "io/geometry.hpp"
#include "io/read_context.hpp"
#include "io/tiff/tiff_page.hpp"

namespace voxql::io {

/// What a TIFF's pages are. They are slices, unless the description of the first says otherwise.
struct TiffStack {
  /// A channel, a slice and a frame, which an order such as "CZT" names with the fastest first.
  using Position = std::array<std::size_t, 3>;

  /// Reads the tags of the first of `fullPages`, at which `tiff` must be.
  TiffStack(const TiffFile& tiff, std::vector<std::size_t> fullPages);

  /// The position that follows.
  Position after(Position position, Bytes order) const;
  /// Gives every position a page.
  void layOut(Bytes order);

  TiffPage first;
  std::string description;
  /// The numbers of the pages that are not thumbnails or masks.
  std::vector<std::size_t> pages;
  /// How many planes of bare pixels there is room for, where all may follow those of the one page.
  std::size_t roomForPlanes = 0;
  /// In pixels to the unit, along the stored rows and columns.
  std::array<double, 2> resolution;
  /// 0 if it has no unit.
  double millimetresPerResolutionUnit;

  Position sizes{1, 1, 1};
  /// By the number of the page, or of the plane where they all follow one page.
  std::map<std::size_t, Position> planes;
  /// Along the stored rows and columns, and from slice to slice.
  Vector spacing{1, 1, 1};
  /// Whether the samples of a grey page are channels of their own, and not grey and alpha.
  bool holdsStains = false;
  /// A polynomial of the stored values, lowest power first.
  std::vector<double> calibration;
};

/// Each lays the stack out by its kind of description, or returns false.
bool readImageJDescription(TiffStack& stack, ReadContext& context);
bool readOmeDescription(TiffStack& stack, const std::string& fileName, ReadContext& context);
bool readTifffileDescription(TiffStack& stack);

}  // namespace voxql::io
