#include <map>
#include <random>

#include "ops/trial.hpp"
#include "support/text.hpp"

namespace voxql::test {
namespace {

/// float32 cannot tell the last three apart.
constexpr std::uint32_t awkwardIds[] = {0, 1, 65'535, 65'536, 1 << 24, 0xfffffff0, 0xfffffffe, 0xffffffff};

template <typename Voxel>
Image imageOfIds(const Grid& grid, const std::vector<std::uint32_t>& ids) {
  Image image(grid, voxelTypeOf<Voxel>());
  std::ranges::copy(ids, image.voxels<Voxel>().begin());
  return image;
}

}  // namespace

TEST_CASE("a label map lists and compares every id exactly") {
  std::mt19937 random(5);
  for (const Grid& grid : gridsOfAllSizes()) {
    std::vector<std::uint32_t> one(grid.voxelCount()), other(one.size());
    for (auto* map : {&one, &other}) std::ranges::generate(*map, [&] { return awkwardIds[random() % 8]; });
    std::map<std::uint32_t, double> counts;
    for (const std::uint32_t id : one) ++counts[id];
    counts.erase(0);
    std::vector<double> ids, volumes;
    for (const auto& [id, count] : counts) {
      ids.push_back(id);
      volumes.push_back(count);
    }
    Trial trial(grid);
    trial.bindImage("m", imageOfIds<std::uint32_t>(grid, one));
    trial.bindImage("n", imageOfIds<double>(grid, other));
    trial.expectList("ids(labels(m))", ids);
    trial.expectList("for r in regions(labels(m)) do volume(r)", volumes);
    trial.expect("labels(m) == 4294967294", byIndex(grid, [&](std::size_t i) { return one[i] == 0xfffffffe; }));
    trial.expect("0 == labels(m)", byIndex(grid, [&](std::size_t i) { return one[i] == 0; }));
    trial.expect("labels(m) != labels(n)", byIndex(grid, [&](std::size_t i) { return one[i] != other[i]; }));
    trial.expect("labels(m) > 70000", byIndex(grid, [&](std::size_t i) { return one[i] > 70'000; }));
    trial.expectList("for k in [-1, 0.5, 4294967296, nan] do volume(labels(m) == k)", {0, 0, 0, 0});
    trial.run();
  }
}

TEST_CASE("ids finds labels that are spread over the whole range") {
  const Grid grid = Grid::plane(35, smallOnly() ? 2 : 20);
  std::vector<std::uint32_t> labels(grid.voxelCount());
  for (std::uint32_t index = 0; index < labels.size(); ++index) labels[index] = (index + 1) * 2'654'435'761U;
  Trial trial(grid);
  trial.bindImage("m", imageOfIds<std::uint32_t>(grid, labels));
  std::ranges::sort(labels);
  trial.expectList("ids(labels(m))", {labels.begin(), labels.end()});
  trial.run();
}

TEST_CASE("a value within 0.05 of a label is rounded, and any other is refused") {
  Trial trial(Grid::plane(2, 2));
  trial.bind("u", {-0.04F, 0.96F, 2.04F, 300});
  for (const char* map : {"labels(u)", "labels(uModel)"}) trial.expect(map, {0, 1, 2, 300});
  trial.expect("labels([u > 0, u > 2], [6.96, 2])", {0, 7, 2, 2});
  trial.expect("labels([u > 2, u > 3])", {0, 0, 1, 2});
  trial.run();
  for (const float value : {0.06F, 0.94F, -1.0F, 0x1p32F, notANumber, infinite}) {
    trial.bindModel("m", {1, 1, 1, value}, VoxelType::float32);
    for (const std::string& map : {std::string("labels(m)"), fmt::format("labels(constant({}))", value),
                                   fmt::format("labels([tt], [{}])", value)}) {
      const std::string message = trial.failureOf("ids(" + map + ")");
      CHECK_MESSAGE(message.starts_with("labels: "), map);
      checkHolds(message, "not within 0.05 of a whole number");
    }
  }
  trial.bindModel("colours", Voxels(12), VoxelType::uint8);
  checkHolds(trial.failureOf("ids(labels(colours))"), "labels: the model has 3 channels");
}

TEST_CASE("a label map is returned in the smallest type that holds it") {
  RunOptions options;
  options.images["m"] = imageFrom(Grid::plane(2, 1), {0, 1}, VoxelType::uint8);
  options.want = {"map"};
  using enum VoxelType;
  for (const auto& [id, type] : {std::pair{255, uint8}, {256, uint16}, {65'535, uint16}, {65'536, uint32}}) {
    const Result result = sharedSession().run(fmt::format("let map = labels([intensity(m) > 0], [{}])", id), options);
    CHECK(result.images.at("map").type() == type);
  }
}

}  // namespace voxql::test
