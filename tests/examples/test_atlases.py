"""The atlases of Debian's mricron-data, several of which have two forms that disagree."""

import csv

import nibabel
import numpy as np
import pytest
from scipy import ndimage

ATLASES = ["AICHAmc", "HarvardOxford-cort-maxprob-thr0-1mm", "JHU-WhiteMatter-labels-1mm", "JHU-WhiteMatter-labels-2mm"]
ATLASES += ["aal", "brodmann", "inia19-NeuroMaps", "jhu189", "natbrainlab"]


@pytest.mark.parametrize("name", ATLASES)
def test_a_saved_mask_lies_on_its_atlas(voxql, templates, name):
    atlas = nibabel.load(templates / f"{name}.nii.gz")
    voxql.report(f'load m = "{atlas.get_filename()}" save "a.nii" intensity(m) > 0')
    saved = nibabel.load(voxql.folder / "a.nii")
    assert np.allclose(saved.affine, atlas.affine, atol=1e-4)
    assert np.array_equal(saved.dataobj, np.asarray(atlas.dataobj) > 0)
    for form in ("get_sform", "get_qform"):
        (found, found_code), (wanted, code) = (getattr(image, form)(coded=True) for image in (saved, atlas))
        assert found_code == code
        assert code == 0 or np.allclose(found, wanted, atol=1e-4)


def test_the_atlas_analysis_measures_each_region_on_the_scans_grid(voxql, templates, root):
    scan, atlas = (nibabel.load(templates / f"{name}.nii.gz") for name in ("ch2", "AICHAmc"))
    settings = [f"SCAN={scan.get_filename()}", f"ATLAS={atlas.get_filename()}", "OUTPUTDIR=out"]
    report = voxql.json(root / "specs" / "atlas.imgql", "--report", "-", *(f"--set={each}" for each in settings))

    to_atlas = np.linalg.inv(atlas.affine) @ scan.affine
    to_atlas[:3, 3] += 0.001  # a half rounds up
    labels = ndimage.affine_transform(
        np.asarray(atlas.dataobj), to_atlas, output_shape=scan.shape, order=0, mode="grid-constant"
    )
    saved = nibabel.load(voxql.folder / "out" / "atlas.nii.gz")
    assert np.array_equal(saved.dataobj, labels)
    assert np.allclose(saved.affine, scan.affine)

    counts, sums = np.bincount(labels.ravel()), np.bincount(labels.ravel(), scan.get_fdata().ravel())
    wanted = [(k, counts[k] / 1000, sums[k] / counts[k]) for k in np.flatnonzero(counts)[1:]]
    assert len(wanted) > 100
    with open(voxql.folder / "out" / "regions.csv", encoding="utf-8-sig") as file:
        for rows in (report["prints"][0]["value"], csv.DictReader(file)):
            assert np.allclose([[float(row[key]) for key in ("id", "ml", "mean")] for row in rows], wanted, 1e-12)
