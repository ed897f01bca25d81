"""An installed voxql serves a project that knows only its prefix."""

import re
import shutil
import subprocess

import pytest

EXAMPLES = {
    "buffer_to_mask": r"1000 voxels, 500 mm3\n",
    "region_table": r"id,uptake\n7,22\n4000000000,77\nfirst uptake 22\nlast label 4000000000 of 4\n",
    "tune_threshold": r"best threshold 60, Dice (1|0\.99\d*), [1-9]\d* results reused\n",
    "itk_pipeline": r"voxql outlined ([1-9]\d*) voxels, and ITK kept \1\n",
}


def run(*command):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def build(source, prefix):
    run("cmake", "-S", source, "-B", source / "b", f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", source / "b")
    return source / "b"


@pytest.fixture(scope="module")
def prefix(module_voxql):
    """Moved after it is installed, so that nothing may depend on where it was."""
    run("cmake", "--install", module_voxql.path.parent, "--prefix", module_voxql.folder / "first")
    return (module_voxql.folder / "first").rename(module_voxql.folder / "prefix")


@pytest.fixture(scope="module")
def examples(root, prefix):
    return build(shutil.copytree(root / "examples", prefix.parent / "examples"), prefix)


@pytest.mark.parametrize("name", EXAMPLES)
def test_example(examples, name):
    assert re.fullmatch(EXAMPLES[name], run(examples / name))


def test_the_manual_builds_and_runs(root, prefix, tmp_path):
    manual = (root / "docs" / "cpp.md").read_text()
    (tmp_path / "CMakeLists.txt").write_text(re.search(r"```cmake\n(.*?)```", manual, re.DOTALL)[1])
    program, *excerpts = re.findall(r"```cpp\n(.*?)```", manual, re.DOTALL)
    (tmp_path / "main.cpp").write_text(program)
    assert run(build(tmp_path, prefix) / "app") == re.search(r"```text\n(.*?)```", manual, re.DOTALL)[1]

    example_lines = {
        line.strip() for path in (root / "examples").glob("*.cpp") for line in path.read_text().split("\n")
    }
    assert {line.strip() for line in "".join(excerpts).splitlines()} <= example_lines


def test_the_program_and_the_specifications_are_installed(prefix):
    assert "ok" in run(prefix / "bin" / "voxql", "check", prefix / "share" / "voxql" / "specs" / "tissue.imgql")


def test_only_the_public_interface_shows(prefix):
    headers = "".join(path.read_text() for path in (prefix / "include" / "voxql").iterdir() if path.name != "itk.hpp")
    assert not re.search(r'#include [<"](CL/|itk|fmt/|nlohmann/|core/)', headers)
    (library,) = prefix.rglob("libvoxql.so")
    symbols = run("nm", "--dynamic", "--defined-only", "--demangle", "--just-symbols", library).splitlines()
    assert "typeinfo for voxql::Error" in symbols
    names = {re.search(r"voxql::(?:operator)?(\w*)", symbol)[1] for symbol in symbols}
    assert [name for name in names if not re.search(rf"\b{name}\b", headers)] == []
