"""Ordinary mistakes, each of which gets a warning or a refusal."""

import nibabel
import numpy as np
import pytest


def test_a_run_warns_of_precedence_once_as_check_does(voxql, scan):
    text = scan + 'let share(a) = volume(a) / 105 * 100\nprint "a" share(u > 4) print "b" share(u > 9)'
    warnings = voxql.report(text, "--repeat", 1)["warnings"]
    assert len(warnings) == 1 and "precedence" in warnings[0]
    assert warnings == voxql.json("check", "spec.imgql", "--report", "-")["warnings"]


@pytest.mark.parametrize(
    "dtype, value, rounded",
    [
        ("i4", 2**24, False),
        ("i4", 2**24 + 1, True),
        ("i4", -(2**24) - 1, True),
        ("i4", -(2**31), False),
        ("u4", 2**32 - 256, False),
        ("u4", 2**32 - 1, True),
        ("i8", 2**40 + 1, True),
        ("f8", 2**30 + 2, True),
        ("f8", 2**30 + 0.5, False),
        ("f4", 2**30, False),
    ],
)
def test_integers_that_float32_rounds(voxql, tmp_path, dtype, value, rounded):
    voxels = np.zeros((9, 2, 2), dtype)
    voxels[8, 1, 1] = value
    nibabel.Nifti1Image(voxels, np.eye(4), dtype=dtype).to_filename(tmp_path / "ids.nii")
    warnings = voxql.report('load ids = "ids.nii" print "n" max(intensity(ids))')["warnings"]
    assert ["float32" in warning and "ids" in warning for warning in warnings] == [True] * rounded
    assert voxql.report('load ids = "ids.nii" save "copy.nii" ids')["warnings"] == []


def test_a_load_that_nothing_uses_may_be_missing(voxql, scan):
    text = 'load brain = "absent.nii" let unused = intensity(brain)\n' + scan + 'print "mm3" physicalVolume(tt)\n'
    report = voxql.report(text)
    assert report["prints"][0]["value"] == 105
    assert [entry["name"] for entry in report["inputs"]] == ["scan"]
    assert report["warnings"] == ['spec.imgql:1:14: there is no file "absent.nii", but nothing uses `brain`']
    assert "absent.nii" in voxql.error(text + 'print "n" max(unused)')["message"]
    assert "absent.nii" in voxql.error('load brain = "absent.nii" print "n" volume(tt)')["message"]
    voxql.write("no image", "absent.nii")
    assert "absent.nii" in voxql.error(text)["message"]


@pytest.mark.parametrize(
    "load, save, kept",
    [
        ("pair.hdr", "pair.img", "pair.img"),
        ("pair.img", "pair.hdr", "pair.hdr"),
        ("t1.mhd", "data.mhd", "data.raw"),
        ("scan.nii", "./scan.nii", "scan.nii"),
        ("link.nii", "scan.nii", "scan.nii"),
    ],
)
def test_no_save_replaces_a_file_of_an_input(voxql, tmp_path, scan, load, save, kept):
    nibabel.Nifti1Pair(np.ones((4, 4), "u1"), np.eye(4)).to_filename(tmp_path / "pair.hdr")
    voxql.write("NDims = 2\nDimSize = 4 4\nElementType = MET_UCHAR\nElementDataFile = data.raw\n", "t1.mhd")
    voxql.write(bytes(range(16)), "data.raw")
    (tmp_path / "link.nii").symlink_to("scan.nii")
    before = (tmp_path / kept).read_bytes()
    error = voxql.error(f'load m = "{load}" save "first.nii" tt\nsave "{save}" intensity(m) > 5')
    assert "would replace the input `m`" in error["message"] and error["line"] == 2
    assert (tmp_path / kept).read_bytes() == before
    assert not (tmp_path / "first.nii").exists()


def test_two_saves_cannot_share_a_data_file(voxql, scan):
    assert "q.raw" in voxql.error(scan + 'save "q.mhd" u save "q.MHD" u > 4')["message"]
