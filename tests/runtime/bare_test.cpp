#include "bound_scan.hpp"

namespace voxql::test {

TEST_CASE("an image with no geometry takes that of another, whichever comes first") {
  Grid placed = Grid::plane(5, 4);
  placed.spacing = {0.5, 3, 1};
  placed.origin = {7, 8, 9};
  for (const auto& [bare, other] : {std::pair{"a", "b"}, {"b", "a"}}) {
    RunOptions options;
    options.images[bare] = boundScan(Grid::volume(5, 1, 4)).images.at("scan");
    options.images[other] = boundScan(placed).images.at("scan");
    options.want = {"all"};
    const Result result = plainSession().run(R"(let all = tt print "area" physicalVolume(all))", options);
    CHECK(result.number("area") == 30);
    CHECK(result.warnings.empty());
    CHECK(result.images.at("all").grid().squeezed() == placed);
    CHECK(result.images.at("all").grid().dimension == (*bare == 'a' ? 3 : 2));
  }
}

}  // namespace voxql::test
