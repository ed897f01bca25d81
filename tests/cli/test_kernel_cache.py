"""Whatever state the kernel cache is in, a run gives its values."""

import contextlib
import json
import os
import resource
import signal
import time
from pathlib import Path

import pytest


@pytest.fixture
def cache(voxql):
    return voxql.folder / "cache" / "voxql"


@pytest.fixture
def env(cache):
    """voxql's own cache starts empty. PoCL's stays warm, or each case would take seconds."""
    return {"XDG_CACHE_HOME": cache.parent, "POCL_CACHE_DIR": Path(os.environ["XDG_CACHE_HOME"]) / "voxql-pocl"}


@pytest.fixture
def compiled(voxql, scan, env):
    """Runs, checks the values, and returns how many programs were built from source."""

    def run():
        report = voxql.report(scan + 'print "n" volume(u >. 4) print "top" max(u)', env=env)
        assert [entry["value"] for entry in report["prints"]] == [100, 104]
        return report["stats"]["programs_compiled"]

    return run


def entries(cache):
    files = sorted(path for path in cache.rglob("*") if path.is_file() and path.stat().st_size)
    assert len(files) > 1
    return files


def flipped(content, at):
    return content[:at] + bytes([content[at] ^ 0x55]) + content[at + 1 :]


DAMAGE = {
    "empty": lambda content: b"",
    "cut": lambda content: content[: len(content) // 2],
    "zeros": lambda content: bytes(len(content)),
    "another version": lambda content: flipped(content, 6),
    "one flipped byte": lambda content: flipped(content, len(content) * 2 // 3),
}


def test_damaged_entries_are_built_again(cache, compiled):
    programs = compiled()
    assert programs > 0
    for kind, damage in DAMAGE.items():
        for entry in entries(cache):
            entry.write_bytes(damage(entry.read_bytes()))
        assert compiled() == programs, kind
        assert compiled() == 0, kind


def test_an_entry_for_other_source_is_passed_over(cache, compiled):
    programs = compiled()
    files = entries(cache)
    stored = [entry.read_bytes() for entry in files]
    for entry, content in zip(files, stored[1:] + stored[:1], strict=True):
        entry.write_bytes(content)
    assert compiled() == programs


def test_a_cache_that_cannot_be_written(cache, compiled):
    # Root may write to a read-only folder, but nobody can make a folder where a file is.
    cache.parent.mkdir()
    cache.write_text("a file")
    assert compiled() == compiled() > 0
    assert cache.read_text() == "a file"


def test_no_cache_folder_at_all(voxql):
    """PoCL needs one too."""
    env = {"XDG_CACHE_HOME": voxql.folder / voxql.write("a file", "home") / "cache", "TMPDIR": voxql.folder}
    assert "cpu" in voxql("devices", env=env).stdout
    assert voxql.report('print "n" 1', env=env)["status"] == "ok"


def test_a_file_size_limit_that_stops_the_compiler(voxql, scan, env):
    error = voxql.error(scan + 'print "top" max(u)', "--device", "cpu", env=env, limits={resource.RLIMIT_FSIZE: 9999})
    assert "file size limit of 9999 bytes" in error["message"]


def test_a_read_only_cache_is_still_read(cache, compiled):
    compiled()
    entries(cache)[0].unlink()
    cache.chmod(0o555)
    try:
        assert compiled() == 1
    finally:
        cache.chmod(0o755)


def test_many_processes_fill_an_empty_cache(voxql, scan, env, compiled):
    spec = voxql.write(scan + 'print "n" volume(u >. 4) print "top" max(u)')
    processes = [voxql.start(spec, "--json", env=env) for _ in range(8)]
    outputs = [process.communicate()[0] for process in processes]
    assert [process.returncode for process in processes] == [0] * 8, outputs
    assert all([entry["value"] for entry in json.loads(text)["print"]] == ["100", "104"] for text in outputs)
    assert compiled() == 0


MANY_KERNELS = """print "n" volume(maxvol(dilate(u >. 4, 2))) print "ranks" avg(percentiles(u, tt, 0), tt)
print "far" max(pdt(u >. 4)) print "top" max(median(u, 1))"""
needs_two_cores = pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="one core has no helpers")


def state_and_parent(process):
    try:
        state, parent = Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[:2]
    except OSError:
        return "Z", 0
    return state, int(parent)


def start_with_helper(voxql, scan, cache):
    """A run with no kernel at hand, and the id of a process that compiles for it."""
    spec, env = voxql.write(scan + MANY_KERNELS), {"XDG_CACHE_HOME": cache.parent}
    run = voxql.start(spec, "--device", "cpu", "--report", "-", env=env)
    while run.poll() is None:
        for folder in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                if state_and_parent(folder.name)[1] == run.pid and b"for-parent" in (folder / "cmdline").read_bytes():
                    return run, int(folder.name)
        time.sleep(0.01)
    assert "Portable Computing" not in run.communicate()[0], "PoCL compiled in one process"
    pytest.skip("only PoCL has helpers")


@needs_two_cores
@pytest.mark.parametrize("helper_dies", [False, True])
def test_kernels_are_compiled_in_several_processes(voxql, scan, cache, helper_dies):
    run, helper = start_with_helper(voxql, scan, cache)
    if helper_dies:
        os.kill(helper, signal.SIGKILL)
    first = json.loads(run.communicate()[0])
    later = voxql.report(scan + MANY_KERNELS, "--device", "cpu", env={"XDG_CACHE_HOME": cache.parent})
    assert first["stats"]["programs_compiled"] > 1 and later["stats"]["programs_compiled"] == 0
    assert first["prints"] == later["prints"] == voxql.report(scan + MANY_KERNELS)["prints"]


@needs_two_cores
def test_a_helper_ends_with_its_run(voxql, scan, cache):
    run, helper = start_with_helper(voxql, scan, cache)
    # Once it has loaded the driver it is watching its parent. Stopped, it cannot end by finishing.
    while "libpocl" not in Path(f"/proc/{helper}/maps").read_text():
        time.sleep(0.01)
    os.kill(helper, signal.SIGSTOP)
    run.kill()
    assert run.wait() == -signal.SIGKILL
    while state_and_parent(helper)[0] != "Z":
        time.sleep(0.01)
