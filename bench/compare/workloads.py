"""What voxql runs. Each specification loads "$SCAN" and prints numbers that depend on all of its work."""

from dataclasses import dataclass
from pathlib import Path

SPECS = Path(__file__).resolve().parents[2] / "specs"
OPENING = 'load scan = "$SCAN"\nlet u = intensity(scan)\nlet bright = u > (0.4 * max(u))\n'

BRIGHT_REGIONS = """
let clean = median(u, 1)
let seeds = imopen(clean > (0.55 * max(clean)), 2)
let regions = grow(seeds, interior(clean > (0.45 * max(clean))))
print "regions" components(regions)
print "voxels" volume(regions)
print "voxels with a margin" volume(dilate(regions, 10))
"""


@dataclass(frozen=True)
class Workload:
    name: str
    text: str
    tolerance: float = 1e-5
    """How far, relatively, ITK's numbers may lie from voxql's."""


def shipped(name: str, key: str) -> Workload:
    """An analysis of specs/, without its saves."""
    lines = (SPECS / f"{name}.imgql").read_text().replace(f'"${key}"', '"$SCAN"').splitlines(keepends=True)
    return Workload(name, "".join(line for line in lines if not line.startswith("save ")))


def single(name: str, number: str, tolerance: float = 1e-5) -> Workload:
    return Workload(name, f'{OPENING}print "{name}" {number}\n', tolerance)


WORKLOADS = (
    shipped("tissue", "T1"),
    shipped("glioma", "FLAIR"),
    Workload("regions", OPENING + BRIGHT_REGIONS),
    single("lcc", "max(lcc(bright))"),
    single("dt", "avg(pdt(bright), tt)"),
    single("dilate", "volume(dilate(bright, 5))"),
    single("otsu", "volume(otsu(u, tt, 128))"),
    single("ranks", "avg(percentiles(sqrt(u), bright, 0), bright)"),
    single("median", "avg(median(u, 1), tt)"),
    single("maxFilter", "avg(maxFilter(u, 3), tt)"),
    # ITK's kernel is the discrete Gaussian, not the sampled one.
    single("gaussian", "std(gaussian(u, 2), tt)", 1e-2),
    single("gradient", "avg(gradient(u), tt)"),
)
