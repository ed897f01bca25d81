import json

import jsonschema
import nibabel
import numpy as np
import pytest
from cohort_support import batch, make_cohort, rows_of, summary_of

BAND = """load scan = "$INPUTDIR/scan.nii.gz"
let low = 0
let high = 100
let band = between(low, high, intensity(scan))
print "n" volume(band)
print "fit" dice(band, between(30, 70, intensity(scan)))
save "band.nii.gz" band
"""


@pytest.fixture
def scans(voxql, write_nifti):
    return make_cohort(voxql.folder / "cases", write_nifti, ["a", "b"])


@pytest.mark.parametrize(
    ("sweep", "values"),
    [
        ("0.8:0.95:0.01", [f"{hundredths / 100:g}" for hundredths in range(80, 96)]),
        ("-0.2:0.1:0.1", ["-0.2", "-0.1", "0", "0.1"]),
        ("1:0:-0.5", ["1", "0.5", "0"]),
        ("0:1:0.4", ["0", "0.4", "0.8", "1"]),
        ("1e3:3e3:1e3", ["1000", "2000", "3000"]),
        ("5:5:1", ["5"]),
        ("3, -1,2.50", ["3", "-1", "2.5"]),
    ],
)
def test_values_are_clean_decimals_with_both_ends(voxql, sweep, values):
    voxql.write('let k = 0 print "seen" k')
    (voxql.folder / "cases/a").mkdir(parents=True)
    batch(voxql, "--no-html", "--sweep", f"k={sweep}")
    assert [(row["k"], row["seen"]) for row in rows_of(voxql.folder / "out")] == [(value, value) for value in values]


def test_a_grid_has_every_point_and_finds_the_best(voxql, scans, root):
    voxql.write(BAND)
    process = batch(voxql, "--sweep", "low=10:50:20", "--sweep", "high=90,70", "--best", "fit")
    out = voxql.folder / "out"
    grid = [(name, low, high) for name in scans for low in (10, 30, 50) for high in (90, 70)]
    for row, (name, low, high) in zip(rows_of(out), grid, strict=True):
        band = (scans[name] >= low) & (scans[name] <= high)
        assert (row["case"], row["low"], row["high"], row["n"]) == (name, str(low), str(high), str(band.sum()))
        assert np.array_equal(nibabel.load(out / name / f"low={low},high={high}/band.nii.gz").get_fdata().T, band)

    summary = summary_of(out)
    jsonschema.validate(summary, json.loads((root / "docs" / "summary.schema.json").read_text()))
    point = {"low": 30, "high": 70}
    cases = [{"case": name, "point": point, "value": 1} for name in scans]
    assert summary["best"] == {"label": "fit", "point": point, "mean": 1, "count": 2, "cases": cases}
    assert "best mean fit: 1 at low=30 high=70" in process.stdout


@pytest.mark.parametrize(
    ("option", "sign", "level"), [("--best", 1, 50), ("--best-min", -1, 50), ("--best-min", 1, 10)]
)
def test_the_best_point_has_a_score_in_the_most_cases(voxql, write_nifti, option, sign, level):
    """Only one case has a voxel above 90, and so a mean there."""
    scans = [np.arange(top + 1, dtype="i2").reshape(1, -1) for top in (95, 60, 60)]
    for number, voxels in enumerate(scans):
        write_nifti(voxql.folder / f"cases/{number}.nii", voxels)
    voxql.write(f'load m = "$FILE" let u = intensity(m) let level = 0 print "score" avg(u, u >. level) .*. {sign}')
    process = batch(voxql, "--no-html", "--sweep", "level=10,90,50", option, "score")
    summary = summary_of(voxql.folder / "out")
    mean = np.mean([sign * voxels[voxels > level].mean() for voxels in scans])
    best = summary["best"]
    assert (best["point"], best["count"], best["mean"]) == ({"level": level}, 3, pytest.approx(mean))
    assert best["cases"][0]["point"] == {"level": 90 if level == 50 else 10}
    assert [point["count"]["score"] for point in summary["points"]] == [3, 1, 3]
    assert summary["labels"]["score"]["count"] == 7
    heading, _, figures = process.stdout.splitlines()[:3]
    assert (heading, figures.split()[:3]) == (f"at level={level}:", ["score", "3", f"{mean:.6g}"])
    assert "over 3 of 3 cases" in process.stdout
    assert "score" not in batch(voxql, "--no-html", "--sweep", "level=10,90,50").stdout


def test_what_no_swept_name_reaches_is_computed_once(voxql, scans):
    voxql.write("""load scan = "$INPUTDIR/scan.nii.gz" let k = 0
        print "n" volume(percentiles(dt(maxvol(intensity(scan) >. 80)), tt, 0) >. k)""")

    def launches(sweep):
        batch(voxql, "--no-html", "--sweep", sweep)
        return summary_of(voxql.folder / "out")["stats"]["launches"]

    one = launches("k=0.5")
    assert one < launches("k=0.1:0.8:0.1") < 4 * one


def test_a_bad_point_fails_alone(voxql, scans):
    voxql.write(
        'load scan = "$INPUTDIR/scan.nii.gz" let bins = 4 print "h" histogram(intensity(scan), tt, 0, 100, bins)'
    )
    batch(voxql, "--no-html", "--sweep", "bins=1e12,1,2,-3,4", status=1)
    rows = rows_of(voxql.folder / "out")
    assert [row["status"] for row in rows] == ["error", "ok", "ok", "error", "ok"] * 2
    assert json.loads(rows[4]["h"]) == np.histogram(scans["a"], 4, (0, 100))[0].tolist()
    failures = summary_of(voxql.folder / "out")["failures"]
    assert [failure["point"]["bins"] for failure in failures] == [1e12, -3] * 2
