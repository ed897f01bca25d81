"""Runs each examples/*.imgql, and checks it against NumPy or against how its input was made."""

import nibabel
import numpy as np
import pytest
from PIL import Image


@pytest.fixture
def example(voxql, root):
    def run(name, *options, **settings):
        pairs = [f"--set={key}={value}" for key, value in (settings | {"OUTPUTDIR": "out"}).items()]
        report = voxql.json(root / "examples" / f"{name}.imgql", "--report", "-", *pairs, *options)
        return {entry["label"]: entry["value"] for entry in report["prints"]}

    return run


def saved_picture(folder, name):
    return np.asarray(Image.open(folder / "out" / name))


def random_pixels(*shape):
    return np.random.default_rng(0).integers(0, 256, shape, dtype="u1")


def test_denoise_removes_specks_and_keeps_an_edge(example, write_png, tmp_path):
    clean = np.full((30, 45, 3), (200, 40, 90), "u1")
    clean[:, 20:] = (10, 220, 130)
    noisy = clean.copy()
    noisy[2::5, 2::5] = (255, 0, 255)
    printed = example("denoise", PICTURE=write_png(tmp_path / "noisy.png", noisy))
    assert np.array_equal(saved_picture(tmp_path, "denoised.png"), clean)
    assert printed == {"pixels changed": 6 * 9}


def test_invert_gives_the_negative_and_both_histograms(example, write_png, tmp_path):
    def luminance_histogram(pixels):
        red, green, blue = np.moveaxis(pixels * np.float32([0.2126, 0.7152, 0.0722]), -1, 0)
        return np.histogram(red + (green + blue), 16, (0, 256))[0].tolist()

    pixels = random_pixels(30, 45, 3)
    printed = example("invert", PICTURE=write_png(tmp_path / "photo.png", pixels))
    assert np.array_equal(saved_picture(tmp_path, "negative.png"), 255 - pixels)
    assert printed == {"before": luminance_histogram(pixels), "after": luminance_histogram(255 - pixels)}


def test_haar_shows_the_means_and_restores_the_picture(example, write_png, tmp_path):
    pixels = random_pixels(30, 46)
    assert example("haar", PICTURE=write_png(tmp_path / "grey.png", pixels)) == {"largest error": 0}
    assert np.array_equal(saved_picture(tmp_path, "restored.png"), pixels)
    blocks = pixels.reshape(15, 2, 23, 2).astype(float)
    view = saved_picture(tmp_path, "transform.png")
    assert np.array_equal(view[:15, :23], np.floor(blocks.mean((1, 3))))
    assert np.array_equal(view[:15, 23:], np.floor(127.5 + (blocks[..., 0] - blocks[..., 1]).mean(1) / 2))


def test_the_glider_moves_diagonally_and_wraps(example, tmp_path):
    assert example("glider") == pytest.approx({"cells": 5, "moved right": 10, "moved down": 10})
    example("glider", "--let", "steps=124")
    start = np.zeros((32, 48), "u1")
    start[:3, :3] = [[0, 255, 0], [0, 0, 255], [255, 255, 255]]
    assert np.array_equal(saved_picture(tmp_path, "glider.png"), np.roll(start, (31, 31), (0, 1)))


def test_brightest_picks_the_region_with_the_peak_not_the_largest(example, write_nifti, tmp_path):
    scan = np.full((12, 20, 35), 10, "i2")
    scan[1:9, 1:9, 1:9] = 80
    scan[5:8, 12:16, 25:30] = 60
    scan[6, 13, 27] = 120
    printed = example("brightest", SCAN=write_nifti(tmp_path / "scan.nii", scan))
    assert printed == {"peak x": 27, "peak y": 13, "peak z": 6, "bright regions": 2, "voxels": 60, "mean": 61}
    region = np.asarray(nibabel.load(tmp_path / "out" / "region.nii.gz").dataobj).T
    assert np.array_equal(region, np.isin(scan, (60, 120)))


def test_score_measures_a_shifted_box(example, write_nifti, tmp_path):
    outline = np.zeros((20, 20, 40), "u1")
    outline[5:15, 5:15, 5:15] = 2
    spacing = (1.5, 1, 1)
    printed = example(
        "score",
        SEGMENTATION=write_nifti(tmp_path / "found.nii", np.roll(outline, 2, axis=2), spacing),
        OUTLINE=write_nifti(tmp_path / "outline.nii", outline, spacing),
    )
    assert printed == pytest.approx(
        {
            "dice": 0.8,
            "jaccard": 800 / 1200,
            "sensitivity": 0.8,
            "specificity": 14800 / 15000,
            "hausdorff (mm)": 3,
            "hausdorff 95 (mm)": 3,
            "volume difference (ml)": 0,
        }
    )
