#!/usr/bin/env python3
"""Runs a specification, which loads "$SCAN", on volumes far larger than the scan.

    bench/scale.py tiled SCAN.nii.gz SPEC.imgql... [-- voxql --device gpu]
    bench/scale.py cube SCAN.nii.gz SPEC.imgql... [--side 1024] [-- voxql --device gpu]

tiled  compares time and memory on the scan and on 5 x 2 copies of it.
cube   fills a cube with copies of the scan, each in an empty cell of 256 voxels a side. The specification must print
       volumes, which are then known: those of one cell, times the number of cells.
"""

import argparse
import gzip
import json
import struct
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

CELL = 256
NIFTI_TYPES = {2: np.uint8, 4: np.int16, 16: np.float32}


class Scan:
    """A little-endian NIfTI-1 file, whose header serves for its larger copies."""

    def __init__(self, path: Path) -> None:
        content = gzip.decompress(path.read_bytes())
        shape = struct.unpack_from("<3h", content, 42)[::-1]
        offset = int(struct.unpack_from("<f", content, 108)[0])
        kind = NIFTI_TYPES[struct.unpack_from("<h", content, 70)[0]]
        self.header = content[:offset]
        self.voxels: NDArray[Any] = np.frombuffer(content, kind, int(np.prod(shape)), offset).reshape(shape)

    def write(self, path: Path, voxels: NDArray[Any]) -> Path:
        header = bytearray(self.header)
        struct.pack_into("<3h", header, 42, *voxels.shape[::-1])
        with path.open("wb") as file:
            file.write(header)
            voxels.tofile(file)
        return path


def run(command: list[str], specification: Path, scan: Path, repeat: int) -> tuple[list[float], float, float]:
    """The printed numbers, the ms of compute, and the peak MB of device memory."""
    arguments = [str(specification), "--set", f"SCAN={scan}", "--repeat", str(repeat), "--report", "-"]
    report = json.loads(subprocess.run(command + arguments, stdout=subprocess.PIPE, check=False).stdout)
    if report["error"]:
        raise SystemExit(report["error"]["message"])
    numbers = [printed["value"] for printed in report["prints"]]
    return numbers, report["timing_ms"]["compute"], report["stats"]["peak_device_bytes"] / 1e6


def compare_tiled(command: list[str], scan: Scan, specifications: list[Path], folder: Path) -> None:
    one = scan.write(folder / "one.nii", scan.voxels)
    ten = scan.write(folder / "ten.nii", np.tile(scan.voxels, (1, 2, 5)))
    for specification in specifications:
        # The best of three turns each, since a shared machine's speed drifts.
        turns = [[run(command, specification, path, 3)[1:] for path in (one, ten)] for _ in range(3)]
        (time, memory), (tiled_time, tiled_memory) = map(min, zip(*turns, strict=True))
        print(f"{specification.stem}: {tiled_time:.2f} ms, {tiled_time / time:.1f} times as long; ", end="")
        print(f"{tiled_memory:.0f} MB, {tiled_memory / memory:.1f} times as much", flush=True)


def check_cube(command: list[str], scan: Scan, specifications: list[Path], folder: Path, side: int) -> None:
    cell = np.pad(scan.voxels, [((CELL - size) // 2, (CELL - size + 1) // 2) for size in scan.voxels.shape])
    one = scan.write(folder / "cell.nii", cell)
    cube = scan.write(folder / "cube.nii", np.tile(cell, (side // CELL,) * 3))
    for specification in specifications:
        each = run(command, specification, one, 0)[0]
        expected = [volume * (side // CELL) ** 3 for volume in each]
        found, time, memory = run(command, specification, cube, 1)
        if found != expected:
            raise SystemExit(f"{specification.stem} gives {found}, not {expected}")
        print(f"{specification.stem}: {(side // CELL) ** 3} times {each}, in {time:.0f} ms and {memory:.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("kind", choices=["tiled", "cube"])
    parser.add_argument("scan", type=Path)
    parser.add_argument("specifications", type=Path, nargs="+")
    parser.add_argument("--side", type=int, choices=[512, 1024], default=512)
    split = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    arguments = parser.parse_args(sys.argv[1:split])
    command = sys.argv[split + 1 :] or [str(Path(__file__).resolve().parent.parent / "build" / "voxql")]
    scan = Scan(arguments.scan)
    with tempfile.TemporaryDirectory(prefix="voxql-scale-") as folder:
        if arguments.kind == "tiled":
            compare_tiled(command, scan, arguments.specifications, Path(folder))
        else:
            check_cube(command, scan, arguments.specifications, Path(folder), arguments.side)


if __name__ == "__main__":
    main()
