#include "device/bundling.hpp"

#include <doctest/doctest.h>

namespace voxql::test {

TEST_CASE("a kernel that shares a program keeps its names and macros to itself, and leaves the other kernels out") {
  const std::string text = isolateKernel(
      "#define TWICE(a) \\\n  twice(a)\n"
      "typedef struct { uint size; } Box;  // twice\n"
      "constant uint table[2] = {1, 2};\n"
      "uint twice(Box box) { return table[1] * box.size; }\n"
      "KERNEL other(Box box) { if (box.size) { never(); } }\n"
      "KERNEL wanted(Box box) { TWICE(box); }\n",
      "wanted", "_1");
  for (const char* part : {"} Box_1;", "table_1[1] * box.size", "  twice_1(a)", "wanted_1(Box_1 box)", "#undef TWICE"})
    CHECK_MESSAGE(text.find(part) != std::string::npos, part);
  for (const char* part : {"other", "never", "// twice"}) CHECK_MESSAGE(text.find(part) == std::string::npos, part);
}

}  // namespace voxql::test
