"""The scans, and images made from the first that take away what a kernel might lean on."""

import struct
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from program import Program

MADE = ("float", "no-background", "unequal-spacing", "large-2d")
LARGE_SIDE = 4096
NIFTI_OFFSET_FIELD = 108


@dataclass(frozen=True)
class Subject:
    name: str
    path: Path


def read_scan(program: Program, path: Path) -> tuple[NDArray[np.float32], list[float]]:
    """The voxels, indexed [z, y, x], and the spacing. voxql converts the file, so any of its formats will do."""
    plain = program.folder / "plain.nii"
    text = 'load scan = "$SCAN"\nsave "$PLAIN" intensity(scan)\n'
    grid = program.run(text, "--set", f"SCAN={path}", "--set", f"PLAIN={plain}")["inputs"][0]
    content = plain.read_bytes()
    offset = int(struct.unpack_from("<f", content, NIFTI_OFFSET_FIELD)[0])
    return np.frombuffer(content, np.float32, offset=offset).reshape(grid["size"][::-1]), grid["spacing"]


def write_nrrd(path: Path, voxels: NDArray[Any], geometry: dict[str, str]) -> None:
    fields = {
        "type": "float" if voxels.dtype == np.float32 else "short",
        "dimension": voxels.ndim,
        "sizes": " ".join(map(str, voxels.shape[::-1])),
        **geometry,
        "endian": "little",
        "encoding": "raw",
    }
    header = "NRRD0004\n" + "".join(f"{name}: {value}\n" for name, value in fields.items()) + "\n"
    path.write_bytes(header.encode() + voxels.tobytes())


def montage(scan: NDArray[np.float32]) -> NDArray[np.float32]:
    """The slices side by side, over and over."""
    slices = scan.reshape(-1, *scan.shape[-2:])
    rows, columns = (-(-LARGE_SIDE // length) for length in slices.shape[1:])
    tiles = [[slices[(row * columns + column) % len(slices)] for column in range(columns)] for row in range(rows)]
    return np.block(tiles)[:LARGE_SIDE, :LARGE_SIDE]


def made_subjects(program: Program, source: Path, names: list[str]) -> Iterator[Subject]:
    if not names:
        return
    scan, spacing = read_scan(program, source)
    scan = scan * np.float32(1000 / scan.max())
    noise = np.random.default_rng(0).random(scan.shape, np.float32)
    recipes: dict[str, Callable[[], tuple[NDArray[Any], list[float]]]] = {
        "float": lambda: (scan * (np.float32(0.99) + noise / 50), spacing),
        "no-background": lambda: ((scan + 1 + 60 * noise).astype(np.int16), spacing),
        # Binary fractions, so that ITK's distances fall on the same side of each threshold.
        "unequal-spacing": lambda: (scan.astype(np.int16), [0.75, 1.0, 1.5]),
        "large-2d": lambda: (montage(scan).astype(np.int16), spacing),
    }
    for name in names:
        path = program.folder / f"{name}.nrrd"
        voxels, steps = recipes[name]()
        write_nrrd(path, voxels, {"spacings": " ".join(map(str, steps[: voxels.ndim]))})
        yield Subject(name, path)
