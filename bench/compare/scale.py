"""How the time and memory of `glioma` grow, on volumes far larger than a scan."""

from typing import Any

import numpy as np
from images import write_nrrd
from numpy.typing import NDArray
from program import Program
from workloads import shipped

CELL = 256


def measure(program: Program, voxels: NDArray[Any]) -> tuple[list[float], float, float]:
    """The printed volumes, the ms of compute, and the peak MB of device memory."""
    path = program.folder / "large.nrrd"
    write_nrrd(path, voxels, {"spacings": "1 1 1"})
    report = program.run(shipped("glioma", "FLAIR").text, "--set", f"SCAN={path}", "--repeat", "3")
    volumes = [printed["value"] for printed in report["prints"]]
    return volumes, report["timing_ms"]["compute"], report["stats"]["peak_device_bytes"] / 1e6


def run(program: Program, scan: NDArray[np.int16], side: int) -> bool:
    """Fills a cube with copies of the scan, each in an empty cell. Its volumes are then known from one cell's."""
    cell = np.pad(scan, [((CELL - size) // 2, (CELL - size + 1) // 2) for size in scan.shape])
    each, cell_time, cell_memory = measure(program, cell)
    found, time, memory = measure(program, np.tile(cell, (side // CELL,) * 3))
    is_right = bool(np.allclose(found, np.multiply(each, (side // CELL) ** 3), rtol=1e-12))
    print("| `glioma` on a cube of side | ms | device MB | volumes |\n| ---: | ---: | ---: | --- |")
    print(f"| {CELL} | {cell_time:.2f} | {cell_memory:.0f} | |")
    print(f"| {side} | {time:.2f} | {memory:.0f} | {'agree' if is_right else f'DIFFER: {found} from {each}'} |")
    return is_right
