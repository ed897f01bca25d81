"""Whatever state the kernel cache is in, a run gives its values."""

import json
import os
import resource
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
