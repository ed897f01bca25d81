"""Too little memory or disk gives a result or an error with a valid report, never an abort or a hang."""

import csv
import json
import os
import resource
import shlex
import subprocess

import numpy as np
import pytest

COUNT = 'print "n" volume(u >. 4)'
MIB = 1 << 20


def sparse_image(path, side):
    with path.open("wb") as file:
        file.truncate(file.write(f"P5 {side} {side} 255\n".encode()) + side * side)


@pytest.mark.address_space
@pytest.mark.parametrize("kind", [resource.RLIMIT_AS, resource.RLIMIT_DATA], ids=["address space", "data"])
def test_each_cap_gives_a_result_or_names_itself(voxql, scan, valid, kind):
    """Nothing is compiled yet. The caps rise in steps until one is enough."""
    env = {"XDG_CACHE_HOME": voxql.folder / "cache"}
    refusals = []
    for cap in range(150, 2000, 30):
        report = valid(voxql.report(scan + COUNT, "--device", "cpu", status=None, env=env, limits={kind: cap * MIB}))
        if report["status"] == "ok":
            break
        refusals.append(report["error"]["message"])
        assert f"the limit of {cap}M on address space" in refusals[-1]
    assert [entry["value"] for entry in report["prints"]] == [100]
    assert "starting OpenCL" in refusals[0]
    assert "compiling a kernel" in refusals[-1]


@pytest.mark.address_space
def test_cases_too_large_for_the_cap_fail_alone(voxql, write_nifti):
    """One cannot be read, one only just, and one cannot be computed. The others need a good part of the room."""
    cases = voxql.folder / "cases"
    write_nifti(cases / "a.nii", np.eye(5, dtype="u1"))
    for name, side in {"b": 40000, "c": 4000, "d": 28000, "e": 4000, "f": 14000, "g": 5000}.items():
        sparse_image(cases / f"{name}.pgm", side)
    spec = voxql.write('load m = "$FILE" print "n" max(gradient(intensity(m) +. 1))')
    arguments = ("batch", spec, "--cases", "cases", "--out", "out", "--no-html", "--device", "cpu")
    voxql(*arguments, status=1, limits={resource.RLIMIT_AS: 1300 * MIB})
    with (voxql.folder / "out/results.csv").open(encoding="utf-8-sig") as table:
        failed = {row["case"]: row["error"] for row in csv.DictReader(table) if row["status"] != "ok"}
    assert sorted(failed) == ["b", "d", "f"]
    assert all("the limit of 1300M on address space" in error for error in failed.values())


@pytest.fixture
def on_small_disk(voxql, scan, valid):
    """Gives the report of a run that sees a disk of `size` at `disk`, which no other process does."""
    (voxql.folder / "disk").mkdir()

    def run(size, **env):
        program = shlex.join([str(voxql.path), voxql.write(scan + COUNT), "--device", "cpu", "--report", "-"])
        script = f"mount -t tmpfs -o size={size} none disk && exec {program}"
        folders = {name: str(voxql.folder / folder) for name, folder in env.items()}
        command = ["unshare", "--map-root-user", "--mount", "sh", "-c", script]
        done = subprocess.run(command, cwd=voxql.folder, env=os.environ | folders, capture_output=True, timeout=300)
        if done.stderr.startswith((b"unshare:", b"mount:")):
            pytest.skip("this machine lets no user mount a disk of their own")
        return valid(json.loads(done.stdout))

    return run


def test_a_full_cache_disk_is_passed_over(on_small_disk):
    assert on_small_disk("4k", XDG_CACHE_HOME="disk", TMPDIR=".")["prints"][0]["value"] == 100


@pytest.mark.parametrize("size", ["4k", "1m"])
def test_with_no_disk_left_the_report_says_so(on_small_disk, size):
    assert "No space left on device" in on_small_disk(size, XDG_CACHE_HOME="disk", TMPDIR="disk")["error"]["message"]


def test_the_kernel_caches_keep_to_their_bound(voxql, scan, root):
    bound = 256 * MIB
    assert f"| {bound:,} " in (root / "docs" / "limits.md").read_text()
    cache = voxql.folder / "cache"
    old = [
        [cache / pattern.format(age) for age in range(4)]
        for pattern in ("voxql/{}.bin", "voxql-pocl/AA/{}/kernel/0-0-0/kernel.so")
    ]
    for files in old:
        for age, path in enumerate(files):
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("wb") as file:
                file.truncate(bound * 2 // 5)
            for made in (path, *path.parents[:3]):
                os.utime(made, (1e9 - age, 1e9 - age))
    litter = cache / "voxql-pocl/tempfile_left"
    litter.touch()
    os.utime(litter, (1e9, 1e9))

    env = {"XDG_CACHE_HOME": cache}
    assert voxql.report(scan + COUNT, "--device", "cpu", env=env)["stats"]["programs_compiled"] > 0
    assert [[path.exists() for path in files] for files in old] == [[True, True, False, False]] * 2
    assert not litter.exists()
    assert {path.name for path in cache.iterdir()} - {"voxql-drivers"} == {"voxql", "voxql-pocl"}
    assert voxql.report(scan + COUNT, "--device", "cpu", env=env)["stats"]["programs_compiled"] == 0
