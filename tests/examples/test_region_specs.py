"""The analyses in specs/ that ask about each region, beside the same in SciPy."""

import csv

import nibabel
import numpy as np
import pytest
from scipy import ndimage, sparse
from scipy.spatial.distance import cdist, pdist

SPACING = (0.75, 1, 2)
VOXEL_MM3 = 1.5


@pytest.fixture
def analyse(voxql, root, write_nifti):
    """Runs a specification on arrays indexed [z, y, x], each given as the setting of its name."""

    def run(name, *options, spacing=SPACING, **images):
        for setting, voxels in images.items():
            options += ("--set", f"{setting}={write_nifti(voxql.folder / f'{setting}.nii', voxels, spacing)}")
        if name != "brats":
            options += ("--set", "OUTPUTDIR=.")
        report = voxql.json(root / "specs" / f"{name}.imgql", "--report", "-", *options)
        assert report["warnings"] == []
        return {entry["label"]: entry["value"] for entry in report["prints"]}

    return run


def saved_voxels(voxql, name):
    return np.asarray(nibabel.load(voxql.folder / name).dataobj).T


def saved_rows(voxql, name):
    with (voxql.folder / name).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def pieces(mask, axes=3):
    """Components whose voxels differ along at most so many axes."""
    labels, count = ndimage.label(mask, ndimage.generate_binary_structure(mask.ndim, axes))
    return [labels == label for label in range(1, count + 1)]


def places(mask):
    return np.argwhere(mask)[:, ::-1] * SPACING


def path_lengths(source, via, spacing):
    index = np.arange(via.size).reshape(via.shape)
    starts, ends, lengths = [], [], []
    for step in np.argwhere(np.ones((3,) * via.ndim)) - 1:
        here = tuple(slice(max(0, -d), n - max(0, d)) for d, n in zip(step, via.shape, strict=True))
        there = tuple(slice(max(0, d), n - max(0, -d)) for d, n in zip(step, via.shape, strict=True))
        starts += [index[here][via[there]]]
        ends += [index[there][via[there]]]
        lengths += [np.full(starts[-1].size, np.linalg.norm(step[::-1] * spacing))]
    graph = sparse.csr_matrix((np.hstack(lengths), (np.hstack(starts), np.hstack(ends))), (via.size, via.size))
    return sparse.csgraph.dijkstra(graph, indices=index[source], min_only=True).reshape(via.shape)


def test_a_table_of_lesions(voxql, analyse):
    noise = ndimage.gaussian_filter(np.random.default_rng(1).normal(size=(14, 40, 50)), 1.2)
    scan = (500 + 80 * noise / noise.std()).astype("i2")
    printed = analyse("lesions", SCAN=scan)
    lesions = [piece for piece in pieces(scan > 600, 2) if piece.sum() * VOXEL_MM3 >= 50]
    assert 5 < len(lesions) < len(pieces(scan > 600, 2))
    for number, (row, lesion) in enumerate(zip(printed["lesions"], lesions, strict=True), 1):
        x, y, z = places(lesion).mean(axis=0)
        assert row == pytest.approx(
            {"id": number, "mm3": lesion.sum() * VOXEL_MM3, "mean": scan[lesion].mean(), "peak": scan[lesion].max()}
            | {"widest": pdist(places(lesion)).max(), "x": x, "y": y, "z": z}
        )
    labels = sum(number * lesion for number, lesion in enumerate(lesions, 1))
    assert np.array_equal(saved_voxels(voxql, "lesions.nii.gz"), labels)
    assert [float(row["mm3"]) for row in saved_rows(voxql, "lesions.csv")] == [r["mm3"] for r in printed["lesions"]]
    assert printed["burden (ml)"] == pytest.approx(np.count_nonzero(labels) * VOXEL_MM3 / 1000)


def test_touching_nuclei_are_split_and_measured(voxql, analyse):
    y, x = np.indices((70, 100))
    discs = [(20, 20, 12), (41, 24, 11), (44, 45, 12), (75, 45, 10), (93, 12, 9)]
    stained = np.any([np.hypot(x - at_x, y - at_y) < radius for at_x, at_y, radius in discs], axis=0)
    nucleolus, speck = np.hypot(x - 75, y - 45) < 3, np.hypot(x - 60, y - 62) < 3
    stain = (20 + (150 + x % 7) * ((stained & ~nucleolus) | speck)).astype("u1")
    assert analyse("nuclei", "--let", "neck=7", IMAGE=stain, spacing=(1, 1)) == {"clumps": 3, "nuclei": len(discs)}

    cores = pieces(ndimage.distance_transform_edt(stained) > 7, 2)
    lengths = np.round([path_lengths(core, stained, (1, 1)) for core in cores], 6)
    nuclei = stained * (lengths.argmin(axis=0) + 1)
    assert np.array_equal(saved_voxels(voxql, "nuclei.nii.gz"), nuclei)
    rows = saved_rows(voxql, "nuclei.csv")
    assert [row.pop("cut off") for row in rows] == ["true"] + ["false"] * 4
    for number, row in enumerate(rows, 1):
        nucleus = nuclei == number
        assert {column: float(cell) for column, cell in row.items()} == pytest.approx(
            {"id": number, "size": nucleus.sum(), "widest": pdist(np.argwhere(nucleus)).max()}
            | {"mean": stain[nucleus].mean()}
        )


def test_a_margin_goes_round_a_barrier(voxql, analyse):
    z, y, x = np.indices((12, 40, 50))
    tumour = (abs(x - 20) < 3) & (abs(y - 20) < 3) & (abs(z - 6) < 2)
    barrier = (x == 25) & (y > 14)
    printed = analyse("margin", "--let", "marginMm=12.1", TUMOUR=tumour, BARRIERS=barrier)
    target = path_lengths(tumour, ~barrier, SPACING) <= 12.1
    assert target[6, 15, 27]
    assert not target[6, 24, 26]
    assert np.array_equal(saved_voxels(voxql, "ctv.nii.gz"), target)
    plain = ndimage.distance_transform_edt(~tumour, SPACING[::-1]) <= 12.1
    assert list(printed.values()) == pytest.approx(
        [a.sum() * VOXEL_MM3 / 1000 for a in (tumour, target, plain & ~target)]
    )


def dice(a, b):
    return 2 * (a & b).sum() / (a.sum() + b.sum()) if (a | b).any() else 1


def hd95(a, b):
    if not (a.any() and b.any()):
        return "nan" if (a | b).any() else 0
    gaps = cdist(*(places(mask & ~ndimage.binary_erosion(mask)) for mask in (a, b)))
    return np.percentile(np.hstack([gaps.min(axis=0), gaps.min(axis=1)]), 95)


def brats_scores(truth, guess):
    around = ndimage.binary_dilation(truth, ndimage.generate_binary_structure(3, 2), iterations=3)
    rows = []
    for zone in pieces(around):
        lesion, met = truth & zone, [piece for piece in pieces(guess) if (piece & zone).any()]
        match = np.any([np.zeros_like(guess), *met], axis=0)
        if lesion.sum() * VOXEL_MM3 > 50:
            rows += [{"mm3": lesion.sum() * VOXEL_MM3, "found": bool(met)}]
            rows[-1] |= {"Dice": dice(lesion, match), "HD95": hd95(lesion, match)}
    found = sum(row["found"] for row in rows)
    spurious = sum(not (piece & around).any() for piece in pieces(guess))
    score = sum(row["Dice"] for row in rows) / (len(rows) + spurious) if rows or spurious else 1
    counts = {"found": found, "spurious": spurious, "missed": len(rows) - found}
    return {"lesion Dice": score, "Dice": dice(truth, guess), "HD95": hd95(truth, guess)} | counts, rows


def flawed_outline():
    truth, guess = np.zeros((2, 24, 50, 70), "u1")
    # Two pieces in one zone, with a core.
    truth[2:8, 2:14, 2:14], truth[3:6, 4:10, 4:10], truth[3:6, 5:9, 6:10], truth[2:5, 2:8, 19:23] = 2, 1, 4, 3
    guess[2:8, 3:16, 2:13], guess[3:6, 4:9, 5:11] = 2, 3
    # Two lesions that one component meets.
    truth[12:16, 2:7, 30:36], truth[12:16, 2:7, 50:56], guess[13:15, 3:6, 32:54] = 4, 2, 4
    # One that is missed, one met only in its zone, and one too small, whose match is not spurious.
    truth[18:24, 40:50, 0:5], truth[2:6, 30:36, 30:36], guess[2:4, 38:42, 30:33] = 1, 2, 2
    truth[14:17, 30:33, 60:63], guess[14:17, 30:34, 60:64] = 3, 3
    guess[10, 24, 10], guess[11, 25, 11], guess[22:, 22:25, 40:42] = 1, 1, 2
    return truth, guess


@pytest.mark.parametrize("case", ["flawed", "no truth", "no prediction", "no core", "only a small lesion"])
def test_brats_scores_each_lesion(analyse, case):
    truth, guess = flawed_outline()
    if case == "no core":
        truth[truth != 2], guess[guess != 2] = 0, 0
    if case == "only a small lesion":
        truth[..., :60], guess[..., :60] = 0, 0
    truth, guess = truth * (case != "no truth"), guess * (case != "no prediction")
    printed = analyse("brats", TRUTH=truth, PREDICTION=guess)
    assert "pooled" in printed["HD95 convention"]
    for part, labels in {"WT": (1, 2, 3, 4), "TC": (1, 3, 4), "ET": (3, 4)}.items():
        scores, rows = brats_scores(np.isin(truth, labels), np.isin(guess, labels))
        assert {name: printed[f"{part} {name}"] for name in scores} == pytest.approx(scores)
        assert printed[f"{part} lesions"] == [pytest.approx(row) for row in rows]
    if case == "flawed":
        assert [printed[f"WT {name}"] for name in ("found", "missed", "spurious")] == [4, 1, 2]
