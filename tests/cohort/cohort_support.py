"""Small cohorts, and readers of what a batch writes."""

import csv
import json

import nibabel
import numpy as np

SPEC = """load scan = "$INPUTDIR/scan.nii.gz"
let level = 50
let bright = intensity(scan) >. level
print "n" volume(bright)
print "mean" 0 .-. avg(intensity(scan), bright)
save "bright.nii.gz" bright
"""
WHOLE_NAMES = ["<img src=x>", "=1+1", "a", "b 2", "c"]


def scan_of(seed):
    """Each seed gives another size."""
    return np.random.default_rng(seed).integers(0, 100, (5 + seed % 3, 9, 11 + seed % 5)).astype("i2")


def make_cohort(folder, write_nifti, names=WHOLE_NAMES, broken=False):
    """Returns the voxels by name. `broken` adds a truncated scan and a missing one."""
    scans = {name: scan_of(seed) for seed, name in enumerate(names)}
    for name, voxels in scans.items():
        write_nifti(folder / name / "scan.nii.gz", voxels)
    if broken:
        cut = write_nifti(folder / "cut" / "scan.nii.gz", scan_of(9))
        cut.write_bytes(cut.read_bytes()[:-200])
        (folder / "missing").mkdir()
    return scans


def stored_as(orientation, voxels, affine):
    """A NIfTI image of voxels indexed [x, y, z] in RAS, with its axes in another order."""
    ends = map(nibabel.orientations.axcodes2ornt, ("RAS", orientation))
    return nibabel.Nifti1Image(voxels, affine).as_reoriented(nibabel.orientations.ornt_transform(*ends))


def batch(voxql, *arguments, cases="cases", out="out", spec="spec.imgql", **options):
    return voxql("batch", spec, "--cases", cases, "--out", out, *arguments, **options)


def lines_of(out, name="results.csv"):
    with (out / name).open(newline="", encoding="utf-8") as file:
        return list(csv.reader(file))


def rows_of(out, name="results.csv"):
    header, *lines = lines_of(out, name)
    return [dict(zip(header, line, strict=True)) for line in lines]


def summary_of(out):
    return json.loads((out / "summary.json").read_text())


def files_under(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()}
