#include <cstdlib>
#include <fstream>

#include "compiled.hpp"
#include "graph/operator_table.hpp"

using namespace voxql;
using namespace voxql::test;

namespace {

/// Prints or saves `expression`, whichever suits its type.
Program withValue(const std::string& expression, Type type) {
  const bool isImage = type == Type::mask || type == Type::image || type == Type::model;
  return compiled(
      fmt::format(R"(import "RegionCalculus" load m = "m.nii" {} "a.nii" {})", isImage ? "save" : "print", expression));
}

std::string sampleOf(Type type) {
  switch (type) {
    case Type::number: return "2";
    case Type::boolean: return "true";
    case Type::mask: return "border";
    case Type::image: return "x";
    default: return "m";
  }
}

std::string sampleCall(std::string_view name, const Overload& overload) {
  const bool isSymbol = name[0] < 'a' || name[0] > 'z';
  const auto list = [&](std::size_t first) {
    std::string text;
    for (const auto& parameter : std::span(overload.parameters).subspan(first)) {
      text += (text.empty() ? "" : ", ") + sampleOf(parameter.type);
    }
    return text;
  };
  if (overload.parameters.empty()) return std::string(name);
  if (!isSymbol || overload.parameters.size() == 1) return fmt::format("{}({})", name, list(0));
  const std::string extras = overload.parameters.size() > 2 ? "[" + list(2) + "]" : "";
  return fmt::format("{} {}{} {}", sampleOf(overload.parameters[0].type), name, extras,
                     sampleOf(overload.parameters[1].type));
}

}  // namespace

TEST_CASE("every name of every row can be called, gives its stated type, and is listed") {
  const std::string listing = operatorListing();
  for (const Overload& overload : overloads()) {
    for (const std::string_view name : overload.names) {
      const std::string call = sampleCall(name, overload);
      const Program program = withValue(call, overload.result);
      const Node& node = program.graph[program.goals.at(0).node];
      CHECK_MESSAGE(node.type == overload.result, call);
      if (const std::optional<Op> op = overload.row->meaning.op) CHECK_MESSAGE(node.op == *op, call);
      CHECK(formulas(program) == formulas(withValue(sampleCall(overload.names.front(), overload), overload.result)));
      checkHolds(listing, fmt::format(" {} ", name));
    }
    checkHolds(listing, overload.signature());
  }
}

TEST_CASE("every primitive of the language has a row") {
  for (auto op = static_cast<int>(Op::numberAdd); op <= static_cast<int>(Op::life); ++op) {
    CHECK(opName(static_cast<Op>(op)) != "internal");
  }
  CHECK(opName(Op::deviation) == "std");
  CHECK(opName(Op::closedBall) == "closedBall");
  CHECK(operandName(Op::gaussian, 1) == "sigma");
  CHECK(operandName(Op::crossCorrelation, 6) == "bins");
}

TEST_CASE("different spellings are one node") {
  const std::pair<const char*, std::vector<const char*>> groups[] = {
      {">(x, 5)", {"x >. 5", "5 .< x", "x > 5", "5 < x", "x > 5.0e0"}},
      {"<(x, 5)", {"x <. 5", "5 .> x", "5 > x"}},
      {">=(x, 5)", {"x >= 5", "5 .<= x", "threshold(x, 5)"}},
      {"<=(x, 5)", {"x <= 5", "5 .>= x", "5 >= x"}},
      {"==(x, 5)", {"x =. 5", "5 .= x", "x == 5", "5 == x"}},
      {"!=(x, 5)", {"x != 5", "5 != x"}},
      {"+(x, 1)", {"x +. 1", "1 .+ x", "x + 1", "1 + x"}},
      {"-(1, x)", {"1 .- x", "1 - x"}},
      {"*(x, ./.(1, 3))", {"x /. 3", "x / 3", "(1 / 3) * x"}},
      {"/(3, x)", {"3 ./ x", "3 / x"}},
      {"and(border, bconstant(true))", {"border & tt", "and(border, bconstant(true))"}},
      {"not(near(not(border)))", {"I border", "interior(border)", "! N !border"}},
      {"<=(pdt(border), 2)", {"distleq(2, border)", "dilate(border, 2)", "pdt(border) <= 2"}},
      {"overlayB(border, constant(0), x)", {"mask(x, border)", "overlayB(border, constant(0), x)"}},
      {"through(near(border), bconstant(true))", {"tt T border", "touch(tt, border)", "tt ~> N border"}},
  };
  for (const auto& [formula, spellings] : groups) {
    std::string text;
    for (const char* spelling : spellings) text += fmt::format("save \"{}.nii\" {}\n", text.size(), spelling);
    const Program program = compiled(text);
    CHECK(formulas(program).starts_with(std::string(formula) + "; "));
    for (const Goal& goal : program.goals) CHECK_MESSAGE(goal.node == program.goals[0].node, text);
  }
}

TEST_CASE("only the operators that give labels depend on lcc and its limit") {
  CHECK(formulas(R"(print "" collect(border, tt) save "a.nii" fillHoles(border))").find("lcc") == std::string::npos);
}

TEST_CASE("docs/operators.md is the operator table") {
  const std::filesystem::path page = VOXQL_SOURCE_DIR "/docs/operators.md";
  if (std::getenv("VOXQL_UPDATE_DOCS") != nullptr) std::ofstream(page) << operatorReference();
  const bool current = Specification::fromFile(page).text == operatorReference();
  CHECK_MESSAGE(current, "regenerate it with: VOXQL_UPDATE_DOCS=1 build/tests/language_tests");
}

TEST_CASE("the specifications that ship with voxql are checked without a warning") {
  for (const char* folder : {VOXQL_SOURCE_DIR "/specs", VOXQL_SOURCE_DIR "/examples"}) {
    for (const auto& entry : std::filesystem::directory_iterator(folder)) {
      const std::filesystem::path& path = entry.path();
      if (path.extension() != ".imgql") continue;
      CHECK_MESSAGE(compile(Specification::fromFile(path), {.isCheck = true}).warnings.empty(), path.string());
    }
  }
}
