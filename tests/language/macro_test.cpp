#include <pthread.h>

#include <functional>

#include "compiled.hpp"
#include "core/limits.hpp"

using namespace voxql;
using namespace voxql::test;

namespace {

/// f60 stands for 2^60 applications of f0.
std::string tower(const std::string& bottom, const std::string& step = "f{0}(f{0}(a))") {
  std::string text = "let f0(a) = " + bottom;
  for (int level = 0; level < 60; ++level) {
    text += fmt::format("\nlet f{}(a) = {}", level + 1, fmt::format(fmt::runtime(step), level));
  }
  return text + "\nsave \"a.nii\" f60(border)";
}

void onSmallStack(std::function<void()> work) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, std::size_t{256} << 10);
  const auto start = [](void* function) -> void* {
    (*static_cast<std::function<void()>*>(function))();
    return nullptr;
  };
  pthread_t thread{};
  REQUIRE(pthread_create(&thread, &attributes, start, &work) == 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
}

}  // namespace

TEST_CASE("macros are lexically scoped") {
  CHECK(formulas(R"(let k = 1 let f(a) = a + k let k = 2 print "" f(k))") == "+(2, 1)");
  CHECK(formulas(R"(let k = 1 let k = k + k print "" k)") == "+(1, 1)");
  CHECK(formulas(R"(let f(x, near) = x - near print "" f(1, 2))") == "-(1, 2)");
  CHECK(formulas(R"(let @(a, b, c) = (a - b) * c print "" 1 @[3] 2)") == "*(-(1, 2), 3)");
}

TEST_CASE("shadowing a built-in changes nothing that was defined earlier") {
  CHECK(formulas(R"(let near(a) = lcc(near(a)) save "a.nii" near(border) save "b.nii" N interior(border))") ==
        "lcc(near(border)); near(not(near(not(border))))");
}

TEST_CASE("an unused let or argument is neither checked nor expanded") {
  const Program program = compiled(R"(
    let unknown = nothing(1)  let illTyped = near(1)  let unused = lcc(border)
    let second(a, b) = b  let pass(a, b) = second(near(a), b)
    print "" pass(unknown & illTyped & second(1), 7))");
  CHECK(formulas(program) == "7");
  CHECK(program.graph.size() == 1);
  CHECK(program.warningsFor(Audience::run).empty());
}

TEST_CASE("a macro takes whatever types its body allows") {
  CHECK(formulas(R"(let twice(a) = a + a print "" twice(1) save "a.nii" twice(x))") == "+(1, 1); +(x, x)");
}

TEST_CASE("each call is expanded once for its arguments") {
  CHECK(formulas(tower("a")) == "border");
  CHECK(compiled(tower("a", "f{0}(near(a)) | f{0}(N a)")).graph.size() == 121);
}

TEST_CASE("no depth of input needs a deep stack") {
  constexpr std::size_t depth = 100'000;
  std::string lets = "let a = border\n" + repeated("let a = near(a)\n", depth);
  onSmallStack([&] {
    const auto nodes = [](const std::string& text) { return compiled(text).graph.size(); };
    CHECK(nodes(lets + "save \"a.nii\" a") == depth + 1);
    CHECK(nodes("print \"\" " + repeated("1 - ", depth) + "1") == depth + 1);
    CHECK(nodes("save \"a.nii\" " + repeated("N ", depth) + "border") == depth + 1);
    CHECK(nodes("let f(a) = !a print \"\" volume(" + repeated("f(", depth) + "border" + repeated(")", depth + 1)) ==
          depth + 2);

    const std::string message = failure(lets.replace(8, 6, "bordre") + "save \"a.nii\" a");
    checkHolds(message, "and 99989 more calls");
    CHECK(message.size() < 1000);
  });
}

TEST_CASE("nodes have a limit") {
  checkHolds(failure(tower("near(a)")), fmt::format("limit of {} nodes", limits::nodes));
}

TEST_CASE("work that makes few nodes has a limit too") {
  const std::string slow = "let same(a) = a let slow(a) = " + repeated("same(", 1000) + "a" + repeated(")", 1000);
  checkHolds(failure(slow + tower("near(slow(a))")), fmt::format("limit of {} steps", limits::expansionSteps));
}
