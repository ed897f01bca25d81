#include "runtime/inputs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/grid.hpp"
#include "language/settings.hpp"

namespace voxql {
namespace {

Grid withSpacing(Grid grid, const std::vector<double>& spacing) {
  if (spacing.empty()) return grid;
  if (spacing.size() < 2 || spacing.size() > 3) throw Error("a spacing has 2 or 3 numbers");
  if (spacing.size() == 2 && grid.squeezed().dimension == 3) {
    throw Error(fmt::format("the spacing has 2 numbers, but an image of {} needs 3", describeSize(grid)));
  }
  // Two numbers for a 3D grid with an axis of size 1 are for its other two axes.
  const bool flat = spacing.size() == 2 && grid.squeezed().dimension < grid.dimension;
  const int skipped = !flat ? -1 : grid.size[2] == 1 ? 2 : grid.size[1] == 1 ? 1 : 0;
  std::size_t next = 0;
  for (int axis = 0; axis < grid.dimension && next < spacing.size(); ++axis) {
    if (axis != skipped) grid.spacing[axis] = spacing[next++];
  }
  requireUsable(grid);
  return grid;
}

bool inSameSpace(const Grid& a, const Grid& b) {
  bool same = true;
  for (int axis = 0; axis < 3; ++axis) {
    same &= std::abs(a.origin[axis] - b.origin[axis]) <= 1e-3 * a.spacing[0];
    if (axis >= a.dimension) continue;
    same &= std::abs(a.spacing[axis] - b.spacing[axis]) <= 1e-5 * a.spacing[axis];
    for (int row = 0; row < 3; ++row)
      same &= std::abs(a.direction[3 * row + axis] - b.direction[3 * row + axis]) <= 1e-4;
  }
  return same;
}

/// `flat`, which is squeezed, with the axes of `shape`.
Grid withAxesOf(const Grid& shape, Grid flat) {
  if (shape.dimension == flat.dimension) return flat;
  const int dropped = shape.size[2] == 1 ? 2 : shape.size[1] == 1 ? 1 : 0;
  const auto moveBack = [dropped](auto* axes) { std::rotate(axes + dropped, axes + 2, axes + 3); };
  flat.dimension = 3;
  moveBack(flat.size.data());
  moveBack(flat.spacing.data());
  for (std::size_t row = 0; row < 9; row += 3) moveBack(&flat.direction[row]);
  return flat;
}

std::string nameOf(const Load& load) {
  return load.path.empty() ? "the image " + load.name : '"' + load.path.string() + '"';
}

Error errorAtLoad(const Program& program, const Load& load, const std::string& cause) {
  return load.path.empty() ? Error(cause) : program.errorAt(load.origin, cause);
}

}  // namespace

Inputs::Inputs(const Program& program, const RunOptions& options, const Handles& handles, ImageAllocator allocate)
    : program_(program), options_(options), allocate_(std::move(allocate)), sources_(program.loads.size()) {
  const auto files = std::ranges::count_if(program.loads, [](const Load& load) { return !load.path.empty(); });
  for (std::size_t index = 0; index < size(); ++index) {
    const Load& load = program.loads[index];
    if (load.path.empty() && handles.contains(load.name)) sources_[index].handle = handles.at(load.name);
    images_.emplace_back([this, index] { return obtain(index); });
    // A stand-in for the reader has usually decoded its one image already.
    if (load.path.empty() || (files == 1 && options.read)) images_.back().runUnlessBegun();
  }
}

LoadedImage Inputs::boundImage(std::size_t index) const {
  if (handle(index)) return {};
  const auto& image = std::get<Image>(options_.images.at(program_.loads[index].name));
  if (image.empty()) throw Error(nameOf(program_.loads[index]) + " has no voxels");
  return {image};
}

LoadedImage Inputs::readFile(const Load& load, const ImageAllocator& allocate) const try {
  return options_.read ? options_.read(load.path) : readImage(load.path, allocate);
} catch (const Cancelled&) {
  throw;
} catch (const Error&) {
  std::error_code fault;
  if (load.used || exists(load.path, fault) || fault) throw;
  const std::string cause = fmt::format("there is no file {}, but nothing uses `{}`", nameOf(load), load.name);
  return {{}, {Error(cause, program_.locate(load.origin)).what()}};
}

LoadedImage Inputs::obtain(std::size_t index) {
  Source& source = sources_[index];
  const Load& load = program_.loads[index];
  bool announced = false;
  const auto announce = [&](const ImageHeader& header) {
    if (!std::exchange(announced, true)) source.headerPromise.set_value(header);
  };
  const auto allocate = [&](const Grid& grid, VoxelType type, int channels) {
    announce({grid, type, channels});
    return allocate_(grid, type, channels);
  };
  try {
    try {
      LoadedImage loaded = load.path.empty() ? boundImage(index) : readFile(load, allocate);
      const Image& image = loaded.image;
      announce(source.handle ? ImageHeader{source.handle->grid, {}, static_cast<int>(source.handle->channels.size())}
                             : ImageHeader{image.grid(), image.type(), image.empty() ? 0 : image.channels()});
      source.decodedAt = started_.milliseconds();
      return loaded;
    } catch (const Cancelled&) {
      throw;
    } catch (const Error& error) {
      const std::string advice = unfilledSettingAdvice(load.path.native());
      throw errorAtLoad(program_, load, error.cause() + (advice.empty() ? "" : "; " + advice));
    }
  } catch (...) {
    if (!announced) source.headerPromise.set_exception(std::current_exception());
    throw;
  }
}

ImageHeader Inputs::header(std::size_t index) const {
  // No other thread may be free to read the file.
  const std::shared_future<ImageHeader>& coming = sources_[index].header;
  if (coming.wait_for(std::chrono::milliseconds(1)) != std::future_status::ready) images_[index].runUnlessBegun();
  ImageHeader header = coming.get();
  if (header.channels > 0) header.grid = withSpacing(header.grid, options_.spacing);
  return header;
}

const LoadedImage& Inputs::image(std::size_t index) const { return images_[index].get(); }

void Inputs::throwIfFailed() const {
  for (const Task<LoadedImage>& image : images_) {
    if (image.isDone()) image.get();
  }
}

bool Inputs::isBare(std::size_t index) const {
  const Grid& grid = sources_[index].header.get().grid;
  return program_.loads[index].path.empty() && grid == Grid{grid.dimension, grid.size};
}

std::size_t Inputs::leader() const {
  std::size_t bare = size();
  for (std::size_t index = 0; index < size(); ++index) {
    if (header(index).channels == 0) continue;
    if (!isBare(index)) return index;
    bare = std::min(bare, index);
  }
  return bare;
}

Grid Inputs::grid() const {
  for (std::size_t index = 0; index < size(); ++index) {
    if (header(index).channels > 0) return withAxesOf(header(index).grid, header(leader()).grid.squeezed());
  }
  return Grid::plane(1, 1);
}

void Inputs::describe(Report& report) const {
  const std::size_t leading = leader();
  for (std::size_t index = 0; index < size(); ++index) {
    if (header(index).channels == 0) continue;
    const Load &load = program_.loads[index], &firstLoad = program_.loads[leading];
    const Grid grid = header(index).grid.squeezed(), first = header(leading).grid.squeezed();
    if (grid.size != first.size) {
      throw errorAtLoad(program_, load,
                        fmt::format("all images must have one size, but {} is {} and {} is {}", nameOf(load),
                                    describeSize(grid), nameOf(firstLoad), describeSize(first)));
    }
    if (!isBare(index) && !inSameSpace(first, grid)) {
      report.warnings.push_back(fmt::format(
          "{} lies in another physical space (spacing, origin or direction) than {}, whose geometry is used",
          nameOf(load), nameOf(firstLoad)));
    }
    report.inputs.push_back({load.name, load.path.string(), isBare(index) ? first : grid});
  }
}

double Inputs::decodeMilliseconds() const {
  double last = 0;
  for (std::size_t index = 0; index < size(); ++index) {
    images_[index].get();
    last = std::max(last, sources_[index].decodedAt);
  }
  return last;
}

}  // namespace voxql
