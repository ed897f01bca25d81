"""Resamples a float image of 2 mm voxels onto a tilted 240x240x155 grid of 1 mm, which lies almost wholly inside it."""

import math
import statistics
import time

import numpy as np
from images import write_nrrd
from numpy.typing import NDArray
from program import Program

SOURCE_SIZE, TARGET_SIZE = (140, 140, 100), (240, 240, 155)
TURN, TILT = math.radians(10), math.radians(7)
TEXT = """load source = "$FOLDER/source.nrrd"
load target = "$FOLDER/target.nrrd"
save "$FOLDER/resampled.nii" resample(intensity(source), target)
"""


def write_centred(program: Program, name: str, voxels: NDArray[np.generic], axes: NDArray[np.float64]) -> None:
    """`axes` has a column for each of x, y and z."""
    origin = -axes @ (np.array(voxels.shape[::-1]) - 1) / 2
    directions = " ".join("({},{},{})".format(*axis) for axis in axes.T)
    place = {"space": "LPS", "space directions": directions, "space origin": "({},{},{})".format(*origin)}
    write_nrrd(program.folder / f"{name}.nrrd", voxels, place)


def write_inputs(program: Program) -> None:
    noise = np.random.default_rng(0).random(SOURCE_SIZE[::-1], np.float32)
    write_centred(program, "source", 1 + 1000 * noise, 2 * np.eye(3))
    c, s, k, t = math.cos(TURN), math.sin(TURN), math.cos(TILT), math.sin(TILT)
    axes = np.array([[c, -s * k, s * t], [s, c * k, -c * t], [0, t, k]])
    write_centred(program, "target", np.zeros(TARGET_SIZE[::-1], np.int16), axes)


def itk_cells(program: Program, milliseconds: float, repeat: int) -> tuple[str, bool]:
    """ITK's part of the row, and whether the voxels agree."""
    import SimpleITK as sitk

    source, target, ours = (sitk.ReadImage(program.folder / n) for n in ("source.nrrd", "target.nrrd", "resampled.nii"))
    times = []
    for _ in range(max(repeat, 1)):
        start = time.perf_counter()
        theirs = sitk.Resample(source, target, sitk.Transform(), sitk.sitkLinear)
        times.append(1000 * (time.perf_counter() - start))
    found, wanted = sitk.GetArrayViewFromImage(ours), sitk.GetArrayViewFromImage(theirs)
    # Within 0.001 of a voxel of the source's edge, the two may differ on what is inside.
    on_edge = (found == 0) != (wanted == 0)
    agree = bool(on_edge.mean() < 1e-4 and np.abs(found - wanted)[~on_edge].max() < 0.01)
    peer = statistics.median(times)
    return f" {peer:.0f} | {peer / milliseconds:.1f} | {'agree' if agree else 'DIFFER'} |", agree


def compare(program: Program, repeat: int, with_itk: bool) -> bool:
    """voxql's time is its kernel's, by OpenCL events, in a run's second evaluation. Both are medians."""
    write_inputs(program)
    options = ("--set", f"FOLDER={program.folder}", "--profile", "--repeat", "1")
    reports = [program.run(TEXT, *options) for _ in range(max(repeat, 1))]
    milliseconds = statistics.median(
        launch["duration_ms"] for report in reports for launch in report["profile"] if launch["kernel"] == "resample"
    )
    cells, agree = itk_cells(program, milliseconds, repeat) if with_itk else ("", True)
    columns = ["voxql, ms"] + (["ITK, ms", "ITK / voxql", "voxels"] if with_itk else [])
    print(f"Resampling on {reports[0]['device']['name']}\n")
    print(f"| from | onto | {' | '.join(columns)} |\n|{' --- |' * 2}{' ---: |' * len(columns)}")
    source, target = ("x".join(map(str, size)) for size in (SOURCE_SIZE, TARGET_SIZE))
    print(f"| {source}, 2 mm, float32 | {target}, tilted | {milliseconds:.3f} |{cells}", flush=True)
    return agree
