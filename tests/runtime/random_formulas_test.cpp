// VOXQL_FORMULAS=N draws N specifications in place of the few that CI has time to compile.
#include <cstdlib>
#include <map>
#include <vector>

#include "bound_scan.hpp"
#include "report/value_text.hpp"

namespace voxql::test {
namespace {

/// In a pattern, A is a mask, U a number image, K a number and R a radius.
const std::map<char, std::vector<std::string>> patterns{
    {'A',
     {"A & A",
      "A | A",
      "xor(A, A)",
      "!A",
      "not(not(A))",
      "A \\ A",
      "near(A)",
      "interior(A)",
      "near(A) & A",
      "A & tt",
      "ff | A",
      "xor(A, tt)",
      "border | A",
      "U >. K",
      "K .>= U",
      "U <= U",
      "U =. K",
      "U != K",
      "U < constant(K)",
      "through(A, A)",
      "maxvol(A)",
      "distleq(R, A)",
      "distgeq(R, A)",
      "dt(A) <. R",
      "R .< dt(A)",
      "abs(dt(A)) <=. R",
      "pdt(A) =. R",
      "erode(A, R)",
      "ifB(K < K, A, A)",
      "between(K, K, U)",
      "argmax(U, A)",
      "argmin(abs(U), !A)"}},
    {'U',
     {"U + U", "U - U", "U * U", "U / U", "U +. K", "K .- U", "U *. K", "U /. K", "U *. 1", "U +. 0", "U -. 0",
      "abs(U)", "mask(U, A)", "overlayB(A, U, U)", "x + U", "dt(A)", "mask(dt(A), A)", "lcc(A)", "ifN(K < K, U, U)"}},
    {'K',
     {"max(U) ./. 2", "min(U)", "volume(A) ./. 50", "K .+. K", "components(A)", "sum(U, A)", "avg(U, A)", "std(U, A)",
      "physicalVolume(near(A))"}},
    // Each is printed, and holds a chain for the reduction to take in.
    {'P',
     {"sum(U - U, A & A)", "avg(abs(U), U >. K)", "std(U *. K, !A)", "volume(near(A) \\ A)", "volume((U <= U) | A)",
      "max(mask(U, A))", "min(U + x)", "histogram(U +. K, A | A, -20, 120, 7)"}}};

/// Draws `let`s, each from earlier ones, so that nodes have several readers.
class FormulaDrawer {
 public:
  explicit FormulaDrawer(unsigned seed) : random_(seed) {}

  /// Returns the new name.
  std::string draw(char type) {
    std::string body;
    for (const char letter : oneOf(patterns.at(type))) body += operandFor(letter, body);
    std::string name = fmt::format("v{}", count_++);
    if (type == 'P') {
      text += fmt::format("print \"{}\" {}\n", name, body);
      return name;
    }
    text += fmt::format("let {} = {}\n", name, body);
    return names_[type].emplace_back(name);
  }

  char anyType() { return "AAAAAUUK"[random_() % 8]; }

  std::string text = "let dark = u <. 30 let bright = u >. 60\n";

 private:
  const std::string& oneOf(const std::vector<std::string>& choices) { return choices[random_() % choices.size()]; }

  std::string operandFor(char letter, const std::string& before) {
    const bool insideName = !before.empty() && before.back() >= 'a' && before.back() <= 'z';
    if (insideName || !names_.contains(letter)) return {letter};
    const bool isNumber = letter == 'K' || letter == 'R';
    if (isNumber && random_() % 8 == 0) return oneOf(names_['K']);
    // Favouring the newest makes long chains.
    return !isNumber && random_() % 2 == 0 ? names_[letter].back() : oneOf(names_[letter]);
  }

  std::mt19937 random_;
  int count_ = 0;
  std::map<char, std::vector<std::string>> names_{{'A', {"dark", "bright"}},
                                                  {'U', {"u"}},
                                                  {'K', {"0", "1", "-2", "0.1", "45", "(0 ./. 0)", "(1 ./. 0)"}},
                                                  {'R', {"0", "1", "1.5", "2", "-1", "3.7", "40"}}};
};

}  // namespace

TEST_CASE("random formulas give the same bits unfused, on the general kernels and compiled") {
  const auto sessionWithChains = [](const char* way) {
    setenv("VOXQL_CHAINS", way, 1);
    auto session = std::make_unique<Session>(SessionOptions{.cacheResults = false});
    session->device();
    unsetenv("VOXQL_CHAINS");
    return session;
  };
  const std::array sessions{sessionWithChains("general"), sessionWithChains("compiled")};
  const char* const asked = std::getenv("VOXQL_FORMULAS");
  for (unsigned seed = 0; seed < (asked == nullptr ? 16 : std::stoul(asked)); ++seed) {
    Grid grid = seed % 2 == 0 ? Grid::volume(35, 9, 7) : Grid::plane(70, 23);
    if (seed % 4 >= 2) grid.spacing = {0.7, 1.3, 2};
    RunOptions options = boundScan<float>(grid, seed);
    FormulaDrawer drawer(seed);
    for (int step = 1; step <= 24; ++step) {
      const char type = drawer.anyType();
      const std::string name = drawer.draw(type);
      if (step % 6 == 0) options.want.push_back(type == 'K' ? drawer.draw('A') : name);
      if (step % 12 == 0) drawer.draw('P');
      if (type == 'K') drawer.text += fmt::format("print \"{0}\" {0}\n", name);
    }
    CAPTURE(drawer.text);
    options.optimize = false;
    const Result plain = runOnScan(drawer.text, options);
    options.optimize = true;
    for (const std::unique_ptr<Session>& session : sessions) {
      const Result rewritten = runOnScan(drawer.text, options, *session);
      for (const std::string& name : options.want) {
        CHECK_MESSAGE(sameVoxels(rewritten.images.at(name), plain.images.at(name)), name);
      }
      for (const Print& print : plain.prints) {
        CHECK_MESSAGE(exactText(rewritten.value(print.label)) == exactText(print.value), print.label);
      }
    }
  }
}

}  // namespace voxql::test
