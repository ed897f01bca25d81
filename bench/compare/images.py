"""The scans, and images made from the first that take away what a kernel might lean on."""

import gzip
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
    voxels: NDArray[Any]
    """Indexed [z, y, x], in the file's type where that has 16 bits or fewer."""
    spacing: list[float]


def read_scan(program: Program, path: Path) -> Subject:
    """voxql converts the file, so any of its formats will do."""
    plain = program.folder / "plain.nii"
    text = 'load scan = "$SCAN"\nsave "$PLAIN" intensity(scan)\n'
    grid = program.run(text, "--set", f"SCAN={path}", "--set", f"PLAIN={plain}")["inputs"][0]
    content = plain.read_bytes()
    offset = int(struct.unpack_from("<f", content, NIFTI_OFFSET_FIELD)[0])
    voxels = np.frombuffer(content, np.float32, offset=offset).reshape(grid["size"][::-1])
    narrowest = next(kind for kind in (np.uint8, np.int16, np.float32) if (voxels.astype(kind) == voxels).all())
    return Subject(path.name, path, voxels.astype(narrowest), grid["spacing"])


def write_nifti(path: Path, voxels: NDArray[Any]) -> Path:
    """Whole numbers, as a .nii.gz of int16 with voxels of 1 mm."""
    header = bytearray(352)
    struct.pack_into("<i36x8h14x2h2x9f", header, 0, 348, 3, *voxels.shape[::-1], 1, 1, 1, 1, 4, 16, *[1] * 8, 352)
    header[344:348] = b"n+1\0"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.compress(bytes(header) + voxels.astype("<i2").tobytes(), 6))
    return path


def planted_lesion(program: Program, brain: Path) -> tuple[NDArray[np.int16], NDArray[np.uint8]]:
    """A stripped head with noise and a bright, lobed lesion of about 100 ml; and the lesion's labels, as in BraTS."""
    scan = read_scan(program, brain).voxels.astype(np.float32)
    depth, height, width = scan.shape
    z, y, x = np.indices(scan.shape) - np.reshape([depth / 2, height / 2, 0.35 * width], (3, 1, 1, 1))
    radius = np.sqrt(x * x + y * y + z * z) + 3 * np.sin(x / 5) * np.cos(y / 7) + 2 * np.sin(z / 4)
    labels = np.select([scan == 0, radius < 10, radius < 16, radius < 29], [0, 1, 3, 2]).astype(np.uint8)
    noise = np.random.default_rng(0).normal(0, 15, scan.shape)
    flair = np.where(scan > 0, np.maximum(5 * scan + noise + 350 * (labels > 0), 1), 0)
    return flair.astype(np.int16), labels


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


def made_subjects(program: Program, source: Subject, names: list[str]) -> Iterator[Subject]:
    scan, spacing = source.voxels * np.float32(1000 / float(source.voxels.max())), source.spacing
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
        yield Subject(name, path, voxels, steps)
