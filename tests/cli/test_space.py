"""Files in the patient's space, written and read back by nibabel."""

import itertools
import random

import nibabel
import numpy as np
import pytest
from nibabel.affines import from_matvec
from scipy import ndimage
from scipy.spatial.transform import Rotation

ORIENTATIONS = [
    np.array([order, signs]).T
    for order in itertools.permutations(range(3))
    for signs in itertools.product((1, -1), repeat=3)
]
MIRRORED, SWAPPED = ORIENTATIONS[4], ORIENTATIONS[17]
SHAPE = (7, 5, 4)
VOXELS = np.arange(140, dtype="i2").reshape(SHAPE)


def tilted(rng, spacing, shape):
    """An affine whose grid is centred near the origin."""
    axes = Rotation.from_euler("xyz", rng.uniform(-0.3, 0.3, 3)).as_matrix() * spacing
    return from_matvec(axes, rng.uniform(-1, 1, 3) - axes @ shape / 2)


def moved(mm):
    return from_matvec(np.eye(3), [mm, 0, 0])


@pytest.fixture
def store(tmp_path):
    """store(name, voxels indexed [x, y, z], ...) writes NAME.nii, and returns the line that loads it as NAME."""

    def write(name, voxels=VOXELS, affine=moved(0), orientation=ORIENTATIONS[0], qform=None):  # noqa: B008
        image = nibabel.Nifti1Image(voxels, affine).as_reoriented(orientation)
        if qform is not None:
            image.set_qform(qform, 1, update_affine=False)
        image.to_filename(tmp_path / f"{name}.nii")
        return f'load {name} = "{name}.nii"\n'

    return write


def random_mask(choose, depth):
    """Of operators whose meaning does not depend on the order of the voxels."""
    if depth == 0:
        return choose(["a", "b", "c", "border"])
    forms = ["({} & {})", "({} | {})", "({} \\ {})", "near({})", "interior({})", "through({}, {})", "maxvol({})"]
    forms += ["dilate({}, 2.1)", "erode({}, 1.1)", "fillHoles({})", "(median(mask(u, {}), 1) > 400)"]
    forms += ["(percentiles(u, {}, 0.5) > 0.6)", "union(filter r in regions({}) do volume(r) > 3)"]
    return choose(forms).format(random_mask(choose, depth - 1), random_mask(choose, depth - 1))


def test_formulas_give_the_same_answers_in_all_48_orientations(voxql, store):
    """The scan, a mask on its voxels and an atlas on another grid each take every orientation, in their own order."""
    rng, choose = np.random.default_rng(12), random.Random(12).choice
    shape, coarse = (34, 13, 11), (12, 9, 10)
    scan, other = (ndimage.gaussian_filter(rng.normal(500, 900, shape), 1.2).astype("i2") for _ in range(2))
    atlas = rng.integers(0, 6, coarse).astype("u1")
    here = tilted(rng, (0.75, 1, 2), shape)
    # No voxel of the scan lies midway between two of the atlas, where the stored order would decide.
    there = here @ from_matvec(np.diag([2.5, 2, 1.25]), [1.1, -2.4, 0.3])
    formulas = [random_mask(choose, 2) for _ in range(12)]
    text = f"""let u = intensity(scan) let a = u > 540 let b = intensity(other) > 480
        let zones = resample(labels(atlas), scan) let c = zones == 2
        let masks = [{", ".join(formulas)}]
        print "measures" for m in masks do [physicalVolume(m), sum(u, m), components(m), hausdorff(m, a, 95)]
        save "masks.nii" masks save "zones.nii" zones save "smooth.nii" resample(intensity(atlas), scan)"""

    def answers(turns):
        loads = store("scan", scan, here, turns[0]) + store("other", other, here, turns[1])
        measures = voxql.prints(loads + store("atlas", atlas, there, turns[2]) + text)["measures"]
        names = ("masks", "zones", "smooth")
        saved = [nibabel.as_closest_canonical(nibabel.load(voxql.folder / f"{name}.nii")) for name in names]
        assert all(np.allclose(image.affine, here, atol=1e-4) for image in saved)
        return np.array(measures, float), *(image.get_fdata() for image in saved)

    measures, masks, zones, smooth = answers([ORIENTATIONS[0]] * 3)
    assert sum(0 < share < 1 for share in masks.mean((0, 1, 2))) >= 8
    assert zones.any()
    for turns in zip(ORIENTATIONS, rng.permutation(ORIENTATIONS), rng.permutation(ORIENTATIONS), strict=True):
        found = answers(turns)
        assert np.allclose(found[0], measures, 1e-6, equal_nan=True), turns
        assert np.array_equal(found[1], masks), turns
        assert np.array_equal(found[2], zones), turns
        assert np.allclose(found[3], smooth, atol=1e-3), turns


SAME = 'print "same" volume(intensity(one) != intensity(two)) == 0'


def outcome(voxql, text):
    report = voxql.report(text)
    return report["prints"][0]["value"], " ".join(report["warnings"])


def test_a_place_within_a_hundredth_of_a_voxel_is_the_same(voxql, store):
    assert outcome(voxql, store("one") + store("two", affine=moved(0.009)) + SAME) == (True, "")
    same, warnings = outcome(voxql, store("one") + store("two", affine=moved(0.011)) + SAME)
    assert same
    assert "taken by index; resample" in warnings


def test_a_mirrored_file_is_reordered_with_a_warning(voxql, store):
    same, warnings = outcome(voxql, store("one") + store("two", orientation=MIRRORED) + SAME)
    assert same
    assert '"two.nii" is stored as LAS and "one.nii" as RAS' in warnings


def test_files_that_share_one_form_are_not_reordered(voxql, store):
    mirror = from_matvec(np.diag([-1, 1, 1]), [6, 0, 0])
    same, warnings = outcome(voxql, store("one", affine=mirror, qform=moved(0)) + store("two") + SAME)
    assert same
    assert "reordered" not in warnings
    assert "qform" in warnings


def test_a_file_of_the_same_size_keeps_its_place_if_it_feeds_a_resample(voxql, store):
    loads = store("one") + store("two", affine=moved(2)) + store("also", affine=moved(2))
    report = voxql.report(loads + 'save "u.nii" resample(intensity(two) + 0, one)')
    assert np.array_equal(nibabel.load(voxql.folder / "u.nii").dataobj, np.pad(VOXELS[:-2], [(2, 0), (0, 0), (0, 0)]))
    assert [warning.split()[0] for warning in report["warnings"]] == ['"also.nii"']


@pytest.mark.parametrize("place", [None, moved(50)], ids=["no place", "another place"])
def test_a_file_of_the_size_of_a_reordered_one_is_reordered_with_it(voxql, store, place):
    loads = store("one") + store("turned", orientation=SWAPPED)
    loads += store("two", np.asarray(nibabel.load(voxql.folder / "turned.nii").dataobj), place)
    same, warnings = outcome(voxql, loads + SAME)
    assert same
    assert '"two.nii" is taken to be stored as "turned.nii" is' in warnings


def test_files_that_disagree_on_a_grid_with_no_place_get_a_warning(voxql, store):
    loads = store("first", affine=None) + store("one")
    assert outcome(voxql, loads + store("two") + SAME) == (True, "")
    same, warnings = outcome(voxql, loads + store("two", orientation=MIRRORED) + SAME)
    assert not same
    assert 'load "one.nii" first' in warnings


def test_two_grids_are_measured_in_one_run_but_not_combined(voxql, store):
    loads = 'load gone = "gone.nii"' + store("one") + store("two", np.ones((3, 3, 3), "u1"), np.diag([2, 2, 2, 1]))
    loads += "let a = intensity(one) >= 0 let b = intensity(two) > 0\n"
    text = 'print "v" [volume(tt), physicalVolume(b & border), max(x + intensity(two)), volume(union([tt]) & b)]'
    assert voxql.prints(loads + text) == {"v": [140, 26 * 8, 3, 27]}
    assert voxql.prints(loads + 'print "v" for m in [a, b] do volume(m \\ border)') == {"v": [30, 1]}
    for clash in ('print "v" volume(a & b)', 'print "v" volume(union([a, b]))', 'save "list.nii" [a, b]'):
        message = voxql.error(loads + 'save "early.nii" a ' + clash)["message"]
        assert all(part in message for part in ("7x5x4", "3x3x3", "resample"))
        assert not (voxql.folder / "early.nii").exists()


def test_resample_refuses_a_file_with_no_place(voxql, store):
    loads = store("one") + store("two", affine=None)
    for use in ("resample(one, two)", "resample(two, one)"):
        assert 'resample: "two.nii" has no place' in voxql.error(f'{loads} save "u.nii" {use}')["message"]


@pytest.mark.parametrize("count", [1, 3])
def test_a_list_of_images_is_saved_in_four_dimensions_whatever_its_length(voxql, store, count):
    head = store("one", affine=moved(5)) + f"let maps = for k in range({count}) do labels(intensity(one) * (k + 1))\n"
    voxql.report(head + 'save "maps.nii.gz" maps')
    saved = nibabel.load(voxql.folder / "maps.nii.gz")
    assert np.array_equal(saved.dataobj, VOXELS[..., None] * np.arange(1, count + 1))
    assert saved.get_data_dtype() == ("u1" if count == 1 else "u2")
    assert np.allclose(saved.affine, moved(5))
    assert "only as NIfTI" in voxql.error(head + 'save "early.nii" one save "maps.nrrd" maps')["message"]
    assert not (voxql.folder / "early.nii").exists()


def test_a_save_that_would_lose_labels_or_hold_no_image_is_refused(voxql, store):
    head = store("one", VOXELS[..., 0])
    for path, label in (("a.bmp", 256), ("a.png", 65536), ("a.jpg", 1)):
        assert "cannot hold labels" in voxql.error(f'{head} save "{path}" labels([tt], [{label}])')["message"]
    assert "the list is empty" in voxql.error(f'{head} save "a.nii" regions(ff)')["message"]
    assert not list(voxql.folder.glob("a.*"))
