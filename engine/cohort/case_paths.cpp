#include "cohort/case_paths.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cohort/text.hpp"
#include "language/settings.hpp"

namespace voxql::cohort {
namespace {

/// Stands before each cell's text, to show where in a path the cells are.
constexpr char cellMark = '\x01';

/// The loads with their cells marked; none if the marks break the specification, as in the name of an import.
std::vector<Outline::Load> markedLoads(const Job& job, const Case& plain, const Point& point) try {
  Case item = plain;
  for (auto& [key, value] : item.settings) {
    if (!value.empty()) value.insert(0, 1, cellMark);
  }
  return check(job.specification, optionsFor(job, item, {&point, 1})).loads;
} catch (const Error&) {
  return {};
}

}  // namespace

std::filesystem::path outputFolder(const Job& job, const Case& item, const Point& point) {
  const std::filesystem::path folder = fullPath(job.out) / item.folder;
  return point.folder.empty() ? folder : folder / point.folder;
}

RunOptions optionsFor(const Job& job, const Case& item, std::span<const Point> points) {
  RunOptions options;
  options.settings = job.settings;
  options.lets = job.lets;
  options.spacing = job.spacing;
  options.optimize = job.optimize;
  // --set fills in for an empty cell.
  for (const auto& [key, value] : item.settings) {
    if (!value.empty() || !options.settings.contains(key)) options.settings[key] = value;
  }
  if (!item.base.empty()) options.settings.try_emplace("INPUTDIR", item.base);

  const std::filesystem::path caseFolder = outputFolder(job, item, {});
  for (const Point& point : points) {
    Parameters& parameters = options.points.emplace_back();
    parameters.saveFolder = point.folder.empty() ? caseFolder : caseFolder / point.folder;
    parameters.settings["OUTPUTDIR"] = parameters.saveFolder;
    for (std::size_t i = 0; i < job.sweeps.size(); ++i) parameters.lets[job.sweeps[i].name] = point.values[i];
  }
  return options;
}

std::vector<std::filesystem::path> inputPaths(const Job& job, const Case& item, const Point& point,
                                              const Outline& outline) {
  // The cells themselves stay as typed, since they may also be printed or name a save.
  const std::vector<Outline::Load> marked =
      item.base.empty() ? std::vector<Outline::Load>{} : markedLoads(job, item, point);
  std::vector<std::filesystem::path> paths;
  for (std::size_t i = 0; i < outline.loads.size(); ++i) {
    std::filesystem::path path = outline.loads[i].path;
    std::string typed = marked.size() == outline.loads.size() ? marked[i].path : path;
    const bool startsWithCell = typed.starts_with(cellMark);
    std::erase(typed, cellMark);
    std::error_code ignored;
    const auto exists = [&ignored](const std::filesystem::path& file) {
      return std::filesystem::exists(file, ignored);
    };
    if (!item.base.empty() && (startsWithCell || (!exists(path) && exists(item.base / typed)))) {
      path = item.base / typed;
      // As typed on Windows.
      std::ranges::replace(typed, '\\', '/');
      if (!exists(path) && exists(item.base / typed)) path = item.base / typed;
    }
    if (path.empty()) throw Error(fmt::format("the path of `load {}` is empty", outline.loads[i].name));
    if (const std::string advice = unfilledSettingAdvice(typed); !advice.empty() && !exists(path)) {
      throw Error(fmt::format("cannot find {}: {}{}", typed, advice,
                              item.base.empty() ? "" : ", or with a column of that name in the table"));
    }
    paths.push_back(std::filesystem::absolute(path));
  }
  return paths;
}

std::filesystem::path confinedTo(const std::filesystem::path& folder, const std::filesystem::path& path) {
  std::filesystem::path normal = path.lexically_normal();
  const std::filesystem::path inside = normal.lexically_relative(folder);
  if (inside.empty() || *inside.begin() == ".." || inside == ".") {
    throw Error(fmt::format("the save of {} leads outside $OUTPUTDIR; give it a relative path without \"..\"",
                            path.filename().string()));
  }
  return normal;
}

}  // namespace voxql::cohort
