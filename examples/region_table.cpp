// A mask, a series and an atlas on a coarser grid, to a table with a row for each region and a label map.

#include <cstdint>
#include <iostream>
#include <vector>
#include <voxql/voxql.hpp>

int main() try {
  const std::vector<float> uptake{1, 2, 3, 4, 10, 20, 30, 40};
  const std::vector<std::uint8_t> outline{0, 1, 1, 1};
  const std::vector<std::uint32_t> ids{7, 4'000'000'000};
  voxql::Grid fine = voxql::Grid::plane(4, 1), coarse = voxql::Grid::plane(2, 1);
  fine.origin = {10, 0, 0};
  coarse.origin = {10.5, 0, 0};
  coarse.spacing = {2, 1, 1};

  voxql::RunOptions options;
  options.images["pet"] = voxql::Image::view(uptake.data(), fine, voxql::VoxelType::float32, 1, {}, 2);
  options.images["atlasFile"] = voxql::Image::view(ids.data(), coarse);
  options.images["lesion"] = voxql::Image::view(outline.data(), fine);
  options.masks = {"lesion"};
  options.want = {"atlas"};

  const char* const text = R"(
      let atlas = resample(labels(atlasFile), lesion)
      let total = sum(for f in frames(pet) do intensity(f))
      print "regions" for k in ids(atlas) do {"id" k, "uptake" sum(total, lesion & (atlas == k))})";
  voxql::Session session;
  const voxql::Result result = session.run(text, options);

  const voxql::Compound& table = result.compound("regions");
  std::cout << table.toCsv() << "first uptake " << std::get<double>(table.cell("uptake", 0)) << '\n';
  const voxql::Image& atlas = result.images.at("atlas");
  std::cout << "last label " << atlas.voxels<std::uint32_t>().back() << " of " << atlas.grid().size[0] << '\n';
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
