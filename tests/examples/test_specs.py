"""Runs the analyses in specs/, and what docs/tutorial.md shows."""

import re
import shlex

import nibabel
import numpy as np
import pytest
from PIL import Image
from scipy import ndimage


def analyse(voxql, spec, *options):
    report = voxql.json(spec, "--report", "-", "--set", "OUTPUTDIR=out", *options)
    assert report["warnings"] == []
    return {entry["label"]: entry["value"] for entry in report["prints"]}


def read_voxels(path):
    return np.asarray(nibabel.load(path).dataobj).T


def dice(a, b):
    return 2 * np.count_nonzero(a & b) / (np.count_nonzero(a) + np.count_nonzero(b))


def test_tissue_finds_the_brain_that_the_template_comes_with(voxql, templates, root, tmp_path):
    printed = analyse(voxql, root / "specs" / "tissue.imgql", "--set", f"T1={templates / 'ch2.nii.gz'}")
    brain, white, grey, fluid = (
        read_voxels(tmp_path / "out" / f"{name}.nii.gz") for name in ("brain", "white", "grey", "fluid")
    )
    assert dice(brain > 0, read_voxels(templates / "ch2bet.nii.gz") > 0) > 0.95
    assert np.array_equal(white + grey + fluid, brain)
    assert printed["brain (ml)"] == pytest.approx(np.count_nonzero(brain) / 1000)
    assert 0.35 < printed["white matter (ml)"] / printed["brain (ml)"] < 0.5
    assert 0.4 < printed["grey matter (ml)"] / printed["brain (ml)"] < 0.6


def test_glioma_finds_a_tumour_and_passes_over_a_vessel(voxql, root, tmp_path, write_nifti):
    z, y, x = np.indices((72, 80, 90))
    brain = ((x - 45) / 42) ** 2 + ((y - 40) / 37) ** 2 + ((z - 36) / 33) ** 2 < 1
    tumour = (x - 60) ** 2 + (y - 45) ** 2 + (z - 36) ** 2 < 13**2
    vessel = (x - 22) ** 2 + (z - 36) ** 2 < 3
    noise = np.random.default_rng(0).normal(0, 15, brain.shape)
    flair = write_nifti(tmp_path / "flair.nii", (brain * (300 + noise + 250 * tumour + 400 * vessel)).astype("i2"))
    printed = analyse(voxql, root / "specs" / "glioma.imgql", "--set", f"FLAIR={flair}")
    gross, clinical = (read_voxels(tmp_path / "out" / f"{name}.nii.gz") > 0 for name in ("gtv", "ctv"))
    assert dice(gross, tumour) > 0.9
    assert not (gross & vessel).any()
    assert np.array_equal(clinical, brain & (ndimage.distance_transform_edt(~gross) <= 25))
    assert printed["brain (ml)"] == pytest.approx(np.count_nonzero(brain) / 1000)


@pytest.mark.parametrize("seed", [1, 7])
def test_the_way_out_of_the_maze_is_its_shortest_path(voxql, root, tmp_path, seed):
    printed = analyse(voxql, root / "specs" / "maze.imgql", "--let", f"seed={seed}")
    floor = np.asarray(Image.open(tmp_path / "out" / "maze.png"))[::8, ::8] > 0
    way = np.asarray(Image.open(tmp_path / "out" / "way-out.png"))[::8, ::8, 0] == 220

    def steps_from(tile):
        reached = np.zeros_like(floor)
        reached[tile] = True
        steps = np.zeros(floor.shape, int)
        while (reached != floor).any():
            steps += ~reached
            reached, before = ndimage.binary_dilation(reached, mask=floor), reached
            assert (reached != before).any(), "part of the maze is shut off"
        return steps

    via = steps_from((-2, 0)) + steps_from((1, -1))
    assert np.array_equal(way, floor & (via == via[1, -1]))
    assert printed == {"there is a way out": True, "length in tiles": via[1, -1] + 1}


@pytest.mark.parametrize(("page", "runs"), [("docs/tutorial.md", 7), ("README.md", 1)])
def test_the_page_shows_what_voxql_prints(voxql, templates, root, page, runs):
    """Each imgql block adds to the file that its first line names, and each console block is then run."""
    blocks = re.findall(r"```(imgql|console)\n(.*?)```", (root / page).read_text(), re.DOTALL)
    files = {}
    for kind, block in blocks:
        first, *rest = block.splitlines()
        if kind == "imgql":
            name = re.search(r"\w+\.imgql", first).group()
            files[name] = files.get(name, "") + block.replace("/usr/share/mricron/templates", str(templates))
            voxql.write(files[name], name)
            continue
        done = voxql(*shlex.split(first)[2:], status=None)
        for line in rest:
            assert line in done.stdout + done.stderr
    assert sum(kind == "console" for kind, _ in blocks) >= runs


def test_a_forgotten_setting_is_named(voxql, root):
    report = voxql.json(root / "specs" / "tissue.imgql", "--report", "-", status=1)
    assert "--set T1=" in report["error"]["message"]
