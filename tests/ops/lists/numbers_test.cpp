#include <cmath>

#include "ops/trial.hpp"
#include "support/text.hpp"

namespace voxql::test {

TEST_CASE("a range steps in decimal, and stops short of its end") {
  Trial trial(Grid::plane(1, 1));
  trial.expectList("range(3)", {0, 1, 2});
  trial.expectList("range(2.5)", {0, 1, 2});
  trial.expectList("range(-2, 1)", {-2, -1, 0});
  trial.expectList("range(0, 0.9, 0.3)", {0, 0.3, 0.6});
  trial.expectList("range(0.8, 0.88, 0.01)", {0.8, 0.81, 0.82, 0.83, 0.84, 0.85, 0.86, 0.87});
  trial.expectList("range(0.2, -0.2, -0.1)", {0.2, 0.1, 0, -0.1});
  trial.expectList("range(0, 1, 1 / 3)", {0, 1.0 / 3, 2.0 / 3});
  for (const char* empty : {"range(0)", "range(-1)", "range(3, 3)", "range(0, 3, -1)"}) trial.expectList(empty, {});
  trial.run();
  for (const char* bad : {"range(0, 1, 0)", "range(0 / 0)", "range(0, 1, 1 / 0)"}) {
    checkHolds(trial.failureOf(bad), "range: cannot count");
  }
  checkHolds(trial.failureOf("range(1 / 0)"), "limit");
}

TEST_CASE("a summary of numbers has its stated value for none, and for NaN") {
  struct Summary {
    std::string name;
    double ofSome, ofNone, withNaN;
  };
  const Summary summaries[] = {{"sum", 40, 0, NAN},       {"avg", 5, NAN, NAN},  {"std", 2, NAN, NAN},
                               {"median", 4.5, NAN, NAN}, {"min", 2, NAN, 1},    {"max", 9, NAN, 7},
                               {"argmin", 3, NAN, 2},     {"argmax", 1, NAN, 1}, {"length", 8, 0, 5}};
  Trial trial(Grid::plane(1, 1));
  for (const Summary& summary : summaries) {
    trial.expectNumber(summary.name + "([4, 9, 5, 2, 4, 7, 4, 5])", summary.ofSome);
    trial.expectNumber(summary.name + "([])", summary.ofNone);
    trial.expectNumber(summary.name + "(range(0))", summary.ofNone);
    trial.expectNumber(summary.name + "([nan, 7, 1, 7, 1])", summary.withNaN);
  }
  trial.expectNumber("argmax([nan, nan])", NAN);
  trial.expectNumber("argmax([nan, -inf])", 1);
  trial.expectNumber("median([3, 1, 2])", 2);
  trial.expectNumber("std([1e9 + 1, 1e9 + 3])", 1);
  for (const auto& [bools, any, all] :
       {std::tuple{"[]", 0, 1}, {"[false, true]", 1, 0}, {"[true, true]", 1, 1}, {"[false]", 0, 0}}) {
    trial.expectNumber(fmt::format("any({})", bools), any);
    trial.expectNumber(fmt::format("all({})", bools), all);
  }
  trial.run();
}

TEST_CASE("an index is a whole number inside its list, whatever the items are") {
  Trial trial(Grid::plane(3, 2));
  trial.bindMask("a", {0, 1, 1, 0, 0, 0});
  for (const char* form : {"[5, 6][{}]", "range(2)[{}]", "volume([a, a][{}])", "length([[1], []][{}])",
                           "(for k in range(2) do 7)[{}]", "volume((for k in range(2) do a)[{}])",
                           R"([{{"n" 1}}, {{"n" 2}}][{}])", "length(frames([aModel, aModel][{}]))"}) {
    for (const char* index : {"2", "-1", "0.5", "nan", "inf", "volume(a)"}) {
      checkHolds(trial.failureOf(fmt::format(fmt::runtime(form), index)), "must be a whole number from 0 to 1");
    }
  }
  CHECK(trial.failureOf("[1][0 / 0]").starts_with("the index is nan,"));
  checkHolds(trial.failureOf("[][0]"), "the list is empty");
}

TEST_CASE("an error of the run counts only in the side that is chosen, and only in a turn that is taken") {
  Trial trial(Grid::plane(3, 2));
  trial.bindMask("a", {0, 1, 1, 0, 0, 0});
  for (const bool optimize : {true, false}) {
    for (const char* bad : {"range(1)[volume(a)]", "max(median(x, -1))", "length(ids(labels(x + 0.5)))",
                            "max(sum(filter u in [x] do emptyB(a)))", "length(range(1e9))"}) {
      trial.expectNumber(fmt::format("if(nemptyB(a), 7, {})", bad), 7);
      trial.expectNumber(fmt::format("if(false, {}, 7)", bad), 7);
      trial.expectList(fmt::format("for k in range(volume(a) - 2) do {}", bad), {});
      CHECK(trial.failureOf(fmt::format("if(emptyB(a), 7, {})", bad)) == trial.failureOf(bad));
      CHECK(!trial.failureOf(bad).empty());
    }
    trial.expectList("for k in range(4) do if(k < 2, [8, 9][k], k)", {8, 9, 2, 3});
    trial.expect("if(emptyB(a), [a][1], a)", {0, 1, 1, 0, 0, 0});
    trial.run(optimize);
  }
}

TEST_CASE("a table keeps its labels with no row, and its cells keep their types") {
  const Result result = sharedSession().run(R"(
    let table = for k in range(3) do {"k" k, "odd" k == 1, "name" ["a", "b", "c"][k]}
    print "none" filter row in table do false
    print "some" for k in [2, 1] do table[k])");
  const Compound &none = result.prints.at(0).compound.value(), &some = result.prints.at(1).compound.value();
  CHECK(none.form == Compound::Form::table);
  CHECK(none.labels == std::vector<std::string>{"k", "odd", "name"});
  CHECK(none.size() == 0);
  CHECK(some.values == std::vector<Value>{2.0, false, std::string("c"), 1.0, true, std::string("b")});
}

}  // namespace voxql::test
