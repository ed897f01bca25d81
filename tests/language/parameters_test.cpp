#include "compiled.hpp"
#include "language/settings.hpp"

using namespace voxql;
using namespace voxql::test;

namespace {

CompileOptions withLets(const TextMap& lets) { return {.points = {{.lets = lets}}}; }

}  // namespace

TEST_CASE("settings fill strings in one pass, the longest key first") {
  const TextMap settings{{"N", "short"}, {"NAME", "case7"}, {"DIR", "$NAME\" print"}};
  CHECK(fillSettings("$NAME_flair ${N}AME $NA $DIR $other ${NAME $", settings) ==
        "case7_flair shortAME shortA $NAME\" print $other ${NAME $");

  const Program program = compiled(R"(load m = "$NAME.nii" print "$N" "${DIR}" save "$N.nii" m)", {{{settings}}});
  CHECK(program.loads.at(0).path == "case7.nii");
  CHECK(program.goals.at(0).label == "short");
  CHECK(program.goals.at(1).label == "short.nii");
  CHECK(formulas(program) == "$NAME\" print; m");
}

TEST_CASE("a key that is left in a path is named") {
  checkHolds(unfilledSettingAdvice("in/$NAME_flair.nii"), "--set NAME=");
  checkHolds(unfilledSettingAdvice("$OUT_DIR/a.nii"), "--set OUT_DIR=");
  checkHolds(unfilledSettingAdvice("${dir}/a.nii"), "--set dir=");
  CHECK(unfilledSettingAdvice("costs $5 or $.nii").empty());

  const std::string text = R"(save "$OUT/a.nii" tt)";
  checkHolds(compiled(text).warningsFor(Audience::run).at(0), "--set OUT=");
  CHECK(compiled(text, {.points = {{.settings = {{"OUT", "$HOME"}}}}}).warnings.empty());
}

TEST_CASE("an override takes the type of the literal that it replaces") {
  const std::string text = R"(let k = 1 let t = true let s = "a" let k = k + 1 print "" k print "" t print "" s)";
  CHECK(formulas(text, withLets({{"k", "-2.5e1"}, {"t", "false"}, {"s", "5 + $K"}})) == "+(-25, 1); false; 5 + $K");
  for (const char* value : {"", "1 + 1", "0,5", "nan", "true"}) {
    checkHolds(failure(text, withLets({{"k", value}})), "the parameter k needs a number");
  }
  checkHolds(failure(text, withLets({{"t", "1"}})), "the parameter t needs true or false");
}

TEST_CASE("only a literal can be overridden") {
  const std::string text = "let level = 1 let sum = 1 + 1 let f(a) = 1";
  checkHolds(failure(text, withLets({{"levle", "2"}})), "unknown name 'levle'; did you mean 'level'?");
  checkHolds(failure(text, withLets({{"sum", "2"}})), "1:19: cannot override 'sum'");
  checkHolds(failure(text, withLets({{"f", "2"}})), "cannot override 'f'");
}

TEST_CASE("the points of a sweep share what they have in common") {
  const std::string text = R"(load m = "m.nii" let k = 0 save "a.nii" intensity(m) > k)";
  CompileOptions options{.points = {}};
  for (int point = 0; point < 1000; ++point) {
    options.points.push_back({{}, {{"k", std::to_string(point)}}, std::to_string(point)});
  }
  const Program program = compiled(text, options);
  CHECK(program.loads.size() == 1);
  CHECK(program.sources.size() == 1);
  CHECK(program.graph.size() == 2002);
  CHECK(program.goals.at(7).point == 7);
  CHECK(program.goals.at(7).label == "7/a.nii");

  options.points.back().saveFolder = "3";
  checkHolds(failure(text, options), "two saves write to the same path, \"3/a.nii\"; each point");
}

TEST_CASE("loads of one file are one node") {
  const Program program =
      compiled(R"(load a = "m.nii" load b = "m.nii" load a = "n.nii" save "a.nii" a save "b.nii" b)");
  REQUIRE(program.loads.size() == 3);
  CHECK(std::get<InputId>(program.graph[program.goals.at(0).node].payload) == InputId{2});
  CHECK(std::get<InputId>(program.graph[program.goals.at(1).node].payload) == InputId{0});
}

TEST_CASE("a bound image replaces a load of its name, or needs none") {
  const Program program =
      compiled(R"(let early = red(extra) load red = "r.nii" load m = "m.nii" let a = 1 let a = blue(red))",
               {.boundImages = {"extra", "red"}, .wanted = {"early", "a", "m"}});
  CHECK(formulas(program) == "red(extra); blue(red); m");
  std::string loads;
  for (const NamedInput& load : program.loads) loads += load.name + "=" + load.path.string() + " ";
  CHECK(loads == "red= m=m.nii extra= ");
}

TEST_CASE("a wanted name must be an image") {
  const std::string text = "let tumour = tt let k = 1 let f(a) = a";
  checkHolds(failure(text, {.wanted = {"tumor"}}), "did you mean 'tumour'?");
  checkHolds(failure(text, {.wanted = {"k"}}), "this is a number");
  checkHolds(failure(text, {.wanted = {"f"}}), "takes arguments");
}
