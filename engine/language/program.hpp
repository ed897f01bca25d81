#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "graph/graph.hpp"
#include "parser/excerpt.hpp"
#include "voxql/error.hpp"
#include "voxql/specification.hpp"

namespace voxql {

struct SourceText {
  /// As errors name it.
  std::string name;
  std::string utf8;
  parser::PositionIndex positions{utf8};
};

struct Load {
  std::string name;
  /// With settings filled in, and beside the specification if only found there. Empty for a bound image.
  std::filesystem::path path;
  Origin origin;
  /// Whether a goal needs it.
  bool used = false;
};

struct Goal {
  enum class Kind { print, save, want };

  Kind kind;
  /// A print's label, a save's path under its folder, or a wanted name.
  std::string label;
  NodeId node;
  std::size_t point;
  Origin origin;
};

/// A specification with its macros expanded and its types checked.
struct Program {
  Graph graph;
  /// In source order, then the bound images that no `load` names; the first fixes the grid. Points share them.
  std::vector<Load> loads;
  /// Point by point, in source order.
  std::vector<Goal> goals;
  std::vector<std::string> strings;
  std::vector<SourceText> sources;
  std::vector<std::filesystem::path> imports;
  std::vector<std::string> warnings;

  Location locate(Origin origin) const;
  /// An Error at `origin`, with the line and a caret as its details.
  Error errorAt(Origin origin, std::string cause) const;
  /// Adds a warning of one line that starts with its place.
  void warnAt(Origin origin, std::string cause);
};

struct CompileOptions {
  /// One entry for an ordinary run, several for a sweep.
  std::vector<Parameters> points{{}};
  std::vector<std::string> boundImages;
  std::vector<std::string> wanted;
  /// A check also warns of faults in lets that nothing uses, and is silent on settings that have no value.
  bool isCheck = false;
  SourceReader sources;
};

/// Opens imports but no image. Throws Error.
Program compile(const Specification& specification, const CompileOptions& options);

}  // namespace voxql
