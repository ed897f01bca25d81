#include "compiled.hpp"
#include "core/limits.hpp"
#include "support/scratch.hpp"

using namespace voxql;
using namespace voxql::test;

namespace {

/// A scratch folder that is the working directory while it lasts.
struct WorkingFolder : Scratch {
  WorkingFolder() { std::filesystem::current_path(folder()); }
  ~WorkingFolder() {
    std::error_code ignored;
    std::filesystem::current_path(before, ignored);
  }

  std::filesystem::path before = std::filesystem::current_path();
};

}  // namespace

TEST_CASE("an import is looked for in the working directory, beside the importer, then in the library") {
  const WorkingFolder here;
  here.write("both.imgql", "let a = 1");
  here.write("spec/both.imgql", "let a = -1");
  here.write("spec/lib/beside.imgql", R"(import "deeper.imgql")");
  here.write("spec/lib/deeper.imgql", "let b = 2");
  const Program program = compile(
      {R"(import "both" import "lib/beside" import "stdlib.imgql" import "RegionCalculus.imgql" let c = p(tt, tt)
          print "" a print "" b)",
       "spec/main.imgql"},
      {});
  CHECK(formulas(program) == "1; 2");
  CHECK(program.warnings.empty());
  CHECK(program.imports.size() == 3);

  here.write("RegionCalculus.imgql", "let p = 3");
  CHECK(formulas(R"(import "RegionCalculus" print "" p)") == "3");
}

TEST_CASE("a file is imported once, however it is spelt, and cycles end") {
  const WorkingFolder here;
  here.write("a.imgql", R"(import "b" import "main" let k = 1 print "" 5)");
  here.write("b.imgql", R"(import "a")");
  const auto main = here.write("main.imgql", R"(import "a" let k = 2 import "./a.imgql" print "" k)");
  CHECK(formulas(compile(Specification::fromFile(main), {})) == "5; 2");
}

TEST_CASE("settings may choose an import, for each point") {
  const WorkingFolder here;
  here.write("one.imgql", "let k = 1");
  here.write("two.imgql", "let k = 2");
  const std::string text = R"(import "$LIB" print "" k)";
  const Parameters one{.settings = {{"LIB", "one"}}};
  const Parameters two{.settings = {{"LIB", "two"}}};
  CHECK(formulas(text, {.points = {one, two, one}}) == "1; 2; 1");
  checkHolds(failure(text), "1:8: cannot find the import \"$LIB\"");
  checkHolds(failure(text), "--set LIB=");
}

TEST_CASE("an error in an import names that file") {
  const WorkingFolder here;
  here.write("lib.imgql", "\nlet f(a) = near(a)");
  here.write("scan.nii", std::string("\x5C\x01\0\0\0\0", 6));
  const std::string message = failure(R"(import "lib" print "" f(1))");
  checkHolds(message, "lib.imgql:2:12: type error");
  checkHolds(message, "in 'f', called at main.imgql:1:23");
  checkHolds(failure(R"(import "scan.nii")"), "main.imgql:1:8: scan.nii: this is not an ImgQL specification");
}

TEST_CASE("a load is looked for in the working directory, then beside its file") {
  const WorkingFolder here;
  for (const char* name : {"a.nii", "spec/a.nii", "spec/b.nii", "größe.nii", "caf\xE9.nii"}) here.write(name, "");
  const Program program = compile({"load a = \"a.nii\" load b = \"b.nii\" load c = \"missing.nii\"\n"
                                   "load d = \"gr\xF6\xDF\x65.nii\" load e = \"caf\xE9.nii\"",
                                   "spec/main.imgql"},
                                  {});
  std::string paths;
  for (const NamedInput& load : program.loads) paths += load.path.string() + " ";
  CHECK(paths == "a.nii spec/b.nii missing.nii größe.nii caf\xE9.nii ");
}

TEST_CASE("two saves to one path are an error, however it is spelt") {
  const WorkingFolder here;
  std::filesystem::create_directory("out");
  std::filesystem::create_directory_symlink("out", "link");
  for (const std::string& other : {std::string("out/a.nii"), std::string("./out//new/../a.nii"),
                                   std::string("link/a.nii"), (here / "out/a.nii").string()}) {
    checkHolds(failure("save \"out/a.nii\" tt\nsave \"" + other + "\" tt"), "2:6: two saves write to the same path");
  }
  checkHolds(failure(R"(save "a.hdr" tt save "a.img" ff)"), "two saves");
  CHECK(failure(R"(save "out/a.nii" tt save "a.nii" tt)") == "no error");
}

TEST_CASE("a specification that cannot be read is named, with the reason") {
  const WorkingFolder here;
  CHECK_THROWS_WITH(Specification::fromFile("none.imgql"),
                    "none.imgql: cannot read the specification: No such file or directory");
  CHECK_THROWS_WITH(Specification::fromFile("."), ".: cannot read the specification: Is a directory");
}

TEST_CASE("size and imports have limits") {
  const WorkingFolder here;
  std::filesystem::resize_file(here.write("large.imgql", ""), limits::specificationBytes + 1);
  checkHolds(failure(R"(import "large")"), fmt::format("limit of {} bytes", limits::specificationBytes));

  for (std::uint64_t index = 0; index <= limits::imports; ++index) {
    here.write(fmt::format("{}.imgql", index), index == 0 ? "" : fmt::format("import \"{}\"", index - 1));
  }
  CHECK(failure(fmt::format("import \"{}\"", limits::imports - 1)) == "no error");
  checkHolds(failure(fmt::format("import \"{}\"", limits::imports)), fmt::format("limit of {} files", limits::imports));
}
