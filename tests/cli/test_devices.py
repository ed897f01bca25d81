"""Devices that lack something give the same bits, and drivers are found where nobody registered them."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest


@pytest.mark.parametrize(
    ("without", "note"),
    [("", "passed"), ("division", "dividing is slower"), ("doubles,denormals,local-memory", "below 1.2e-38")],
)
def test_the_known_answers(voxql, without, note):
    text = voxql("devices", "--test", env={"VOXQL_WITHOUT": without}).stdout
    assert "passed: all 13 answers" in text
    assert note in text


def test_a_device_that_cannot_run_fails_its_test(voxql):
    env = {"XDG_CACHE_HOME": voxql.folder / "empty", "POCL_EXTRA_BUILD_FLAGS": "-Dreturn=missing"}
    assert re.search(
        "FAILED: .*the OpenCL driver could not build", voxql("devices", "--test", env=env, status=1).stdout
    )


def test_drivers_beside_the_program_and_unregistered_ones_are_offered_to_the_loader(voxql):
    prefix = voxql.folder / "prefix"
    (prefix / "bin").mkdir(parents=True)
    driver = voxql.folder / voxql.write("not a library", "prefix/lib/libintelocl.so")
    program = shutil.copy(voxql.path, prefix / "bin")
    env = {"XDG_CACHE_HOME": voxql.folder / "cache"}
    assert "cpu" in subprocess.run([program, "devices"], env=env, capture_output=True, text=True, check=True).stdout
    offered = {path.read_text().strip() for path in (voxql.folder / "cache" / "voxql-drivers").rglob("*.icd")}
    assert str(driver) in offered
    assert "libnvidia-opencl.so.1" in {Path(library).name for library in offered}
