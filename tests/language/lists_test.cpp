#include "compiled.hpp"

using namespace voxql;
using namespace voxql::test;

TEST_CASE("a misused list, row or choice is an error that names it and the cause") {
  const std::pair<const char*, const char*> cases[] = {
      {R"(print "" length([1, tt]))", "a list's items must have one type, but a number meets a mask"},
      {R"(print "" [[1], [true]])", "a list's items must have one type, but a number meets a bool"},
      {R"(print "" [{"a" 1}, {"b" 1}])", "a list's items must be rows with the same labels"},
      {R"(print "" if(true, "a", 1))", "the two results of 'if' must have one type, but a number meets a string"},
      {R"(print "" if(true, {"a" 1}, {"a" true}))", "the two results of 'if' must have one type"},
      {R"(print "" if(1, 2, 3))", "'if' needs a bool as argument 1"},
      {R"(print "" {"a" 1, "b" 2, "a" 3})", "the label 'a' is repeated"},
      {R"(print "" {"a" [1]})", "a row holds numbers, bools and strings, but this is a list of numbers"},
      {R"(print "" for k in 3 do k)", "a loop needs a list, but this is a number"},
      {R"(print "" filter k in [1] do k)", "a filter's condition is a bool"},
      {R"(print "" [1][true])", "an index is a number"},
      {R"(print "" [1][0][0])", "only a list has items to index"},
      {R"(print "" sum([tt]))", "'sum' cannot take a list of masks"},
      {R"(print "" [tt])", "but was given a list of masks; save it"},
      {R"(load m = "m.nii" print "" frames(m))", "but was given a list of models; save it"},
      {R"(save "a.nii" [[x]])", "but was given a list of lists of number images"},
      {R"(save "a.csv" {"a" 1})", "but was given a row"},
      {R"(save "a.csv" [tt])", "only a table can be saved as .csv"},
      {R"(save "a.nii" [{"a" 1}])", "a table is saved as .csv"},
      {R"(print "" for region in [1] do regoin)", "did you mean 'region'?"},
      {R"(print "" (let k = 1 in k) + k)", "a local name is known only in what follows its 'in' or 'do'"},
      {R"(print "" for max in [1] do max(x))", "'max' is a local name here"},
  };
  for (const auto& [text, message] : cases) checkHolds(failure(text), message);
}

TEST_CASE("a local name shadows others only in its body") {
  CHECK(formulas(R"(let k = 1 print "" (let k = k + 2 in let k = k * 3 in k) - k)") == "-(*(+(1, 2), 3), 1)");
  CHECK(formulas(R"(let f(k) = let x = k in x let g(x) = f(2) + x print "" g(5))") == "+(2, 5)");
}

TEST_CASE("the words and names of lists may be defined, and the library keeps its own") {
  const std::string old =
      "let for = 1 let in = 2 let do(k) = k let filter(k) = k let if = 3 let range = 4 let length = 5 let labels = 6 "
      "let ids = 7 let sofar = 8 let frames = 9 let resample = 10 ";
  CHECK(formulas(old + R"(print "" for print "" filter(do(in)) print "" if print "" resample)") == "1; 2; 3; 10");
  const std::string uses = R"(print "" volume(union(regions(border))) print "" all([true]))";
  CHECK(formulas(old + uses) == formulas(uses));
  checkHolds(failure(R"(print "" sofar(1))"), "unknown name 'sofar'");
}

TEST_CASE("lists and loops may lie 64 deep, and no deeper") {
  const auto lists = [](std::size_t depth) {
    return "print \"\" " + repeated("[", depth) + "1" + repeated("]", depth);
  };
  CHECK(failure(lists(64)) == "no error");
  checkHolds(failure(lists(65)), "past the limit of 64");

  const auto loops = [](int depth) {
    std::string opening, all = "0";
    for (int level = 0; level < depth; ++level) {
      opening += fmt::format("sum(for k{} in range(2) do ", level);
      all += fmt::format(" + k{}", level);
    }
    return "print \"\" " + opening + all + repeated(")", depth);
  };
  CHECK(failure(loops(64)) == "no error");
  checkHolds(failure(loops(65)), "past the limit of 64");
}
