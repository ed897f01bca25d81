"""Each kind of error, as a user and a script see it."""

import json
import resource
import subprocess

import numpy as np
import pytest


@pytest.mark.parametrize(
    ("line", "column", "words"),
    [
        ('print "n" volume(u >. )', 23, "expected"),
        ('print "n" volum(tt)', 11, "volume"),
        ('print "n" volume(u)', 11, "mask"),
    ],
    ids=["syntax", "name", "type"],
)
def test_an_error_in_the_text_has_a_place_and_a_caret(voxql, scan, refused, line, column, words):
    error = refused(voxql.write(scan + line))
    assert (error["file"], error["line"], error["column"]) == ("spec.imgql", 3, column)
    cause, quoted, caret = error["message"].splitlines()[:3]
    assert words in cause
    assert caret.index("^") - quoted.index(line) == column - 1


def test_an_error_in_a_macro_shows_the_calls(voxql, scan, refused):
    voxql.write("let inner(a) = near(a)\n", "lib.imgql")
    error = refused(voxql.write(scan + 'import "lib"\nlet outer(a) = inner(a)\nprint "n" volume(outer(u))'))
    assert (error["file"], error["line"]) == ("lib.imgql", 1)
    assert all(words in error["message"] for words in ["inner", "spec.imgql:4", "outer", "spec.imgql:5"])


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ('load b = "absent.nii" print "n" max(intensity(b))', ["absent.nii"]),
        ('load b = "small.nii" print "n" max(intensity(b) + u)', ["7x5x3", "4x3x2", "resample"]),
        ('save "m.xyz" u', [".xyz", "format"]),
        ('save "m.png" u', ["3D"]),
        ('save "./first.nii" u >. 1', ["first.nii"]),
        ('import "absent"', ["absent"]),
    ],
)
def test_faults_in_files_come_before_any_compute(voxql, scan, refused, write_nifti, fault, words):
    write_nifti(voxql.folder / "small.nii", np.zeros((2, 3, 4), "u1"))
    error = refused(voxql.write(scan + 'save "first.nii" u\n' + fault))
    assert all(word in error["message"] for word in words)
    assert (error["file"], error["line"]) == ("spec.imgql", scan.count("\n") + 2)
    assert not (voxql.folder / "first.nii").exists()


@pytest.mark.parametrize("name", ["absent.imgql", "folder"])
def test_a_specification_that_cannot_be_read(voxql, refused, name):
    (voxql.folder / "folder").mkdir()
    assert name in refused(name)["message"]


def test_no_opencl_platform_says_what_to_install(voxql, scan, refused):
    (voxql.folder / "vendors").mkdir()
    bare = {"OCL_ICD_VENDORS": voxql.folder / "vendors"}
    assert "pocl-opencl-icd" in refused(voxql.write(scan + 'print "n" max(u)'), env=bare)["message"]
    assert "pocl-opencl-icd" in voxql("devices", env=bare, status=1).stderr


def test_an_error_shows_once_where_the_streams_meet(voxql):
    assert voxql("absent.imgql", status=1, stderr=subprocess.STDOUT).stdout.count("\n") == 1


def test_a_failure_replaces_an_earlier_report(voxql, scan, valid):
    voxql(voxql.write(scan + 'print "n" 1'), "--report", "r.json")
    for arguments in [[voxql.write("print")], ["absent.imgql"], ["--frobnicate"], []]:
        (voxql.folder / "r.json").write_text("{}")
        voxql(*arguments, "--report", "r.json", status=1)
        assert valid(json.loads((voxql.folder / "r.json").read_text()))["status"] == "error"


def test_running_out_of_host_memory(voxql, refused):
    if b"__asan_init" in voxql.path.read_bytes():
        pytest.skip("AddressSanitizer cannot start under a cap on memory")
    spec = voxql.write('print "n" ' + "1 .+. " * 1_500_000 + "1")
    assert "memory" in refused("check", spec, limits={resource.RLIMIT_DATA: 32 << 20})["message"]
