#pragma once

#include <string_view>

#include "ops/operator.hpp"

namespace voxql {

struct TopicText {
  Topic topic;
  std::string_view title;
  std::string_view introduction;
  /// What must be imported first; empty for the standard names.
  std::string_view import;
};

/// No string can hold a quote, so only the library has this import.
constexpr std::string_view libraryImport = "\"";

constexpr TopicText topicTexts[] = {
    {Topic::logic, "Logic"},
    {Topic::arithmetic, "Arithmetic",
     "The result is an image if any operand is. A dot marks each side that is a number; without dots, either side may "
     "be one. Images are computed in float32 with one rounding an operation, and a number that meets an image is "
     "first rounded to float32."},
    {Topic::comparison, "Comparison",
     "Two numbers give a bool. Dots and rounding are as in arithmetic. Without dots, equality is written `==`."},
    {Topic::images, "Making and choosing images"},
    {Topic::models, "Models and colour"},
    {Topic::adjacency, "Adjacency and components",
     "Voxels that share a face, an edge or a corner are neighbours: 8 in 2D and 26 in 3D. A component is a largest set "
     "of voxels joined through neighbours. In raster order x varies fastest, then y, then z. A last argument n chooses "
     "the "
     "neighbours: the 6 that share a face, the 18 that share a face or an edge, all 26, or 4 or 8 within each z slice "
     "by "
     "itself. In 2D, 6 means 4, and 18 and 26 mean 8."},
    {Topic::distances, "Distances",
     "Distances are exact, Euclidean and in mm, between the centres of voxels. With no voxel to measure to, their size "
     "is 1.8446743e19."},
    {Topic::statistics, "Statistics",
     "Bins split the range from lo up to hi evenly; hi itself and values outside are not counted. The box of "
     "`crossCorrelation` reaches radius mm along each axis, rounded half to even to at least one voxel, and ends at "
     "the image's edge. Two flat histograms correlate as 1, and a flat one with any other as 0."},
    {Topic::overlap, "Comparing masks",
     "A ratio of nothing to nothing is NaN, as is a score of surfaces where either mask is empty. Percentiles are "
     "interpolated linearly."},
    {Topic::filters, "Filters",
     "Here a radius is a whole number of voxels, and the box has a side of 2 radius + 1. Past the image's edge, the "
     "nearest voxel repeats. `median` sorts NaN last; `minFilter` and `maxFilter` ignore it."},
    {Topic::space, "Space, series and channels", "[Space](space.md) says how images on different grids meet."},
    {Topic::lists, "Lists",
     "`numbers`, `bools`, `masks` and `images` are lists of those. A list of no images cannot be reduced."},
    {Topic::labels, "Label maps",
     "A label map holds a whole number from 0 to 4,294,967,295 at each voxel, exactly. With any other operator than "
     "these it serves as a number image. Where masks overlap, later ones lie on top."},
    {Topic::library, "Library", "", libraryImport},
    {Topic::regionCalculus, "Region calculus", "The relations of RCC5 and RCC8D.", "RegionCalculus"},
};

}  // namespace voxql
