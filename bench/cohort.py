#!/usr/bin/env python3
"""Times `voxql batch` on a cohort that it makes from one scan, and on a larger one that links to the same files.

    bench/cohort.py SCAN.nii.gz SPEC.imgql SCRATCH [-- voxql --device gpu]

SCAN is an int16 NIfTI-1 file. SPEC loads "$INPUTDIR/flair.nii.gz".
"""

import argparse
import csv
import gzip
import json
import os
import shutil
import struct
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

NIFTI_INT16 = 4


@cache
def read_scan(path: Path) -> tuple[bytes, NDArray[np.int16]]:
    """The header's bytes, and the voxels indexed [z, y, x]."""
    content = gzip.decompress(path.read_bytes())
    if struct.unpack_from("<i", content)[0] != 348 or struct.unpack_from("<h", content, 70)[0] != NIFTI_INT16:
        raise SystemExit(f"{path} is not a little-endian NIfTI-1 file of int16")
    width, height, depth = struct.unpack_from("<3h", content, 42)
    offset = int(struct.unpack_from("<f", content, 108)[0])
    voxels = np.frombuffer(content, np.int16, width * height * depth, offset)
    return content[:offset], voxels.reshape(depth, height, width)


def case_name(number: int) -> str:
    return f"case{number:05}"


def make_case(scan: Path, folder: Path, number: int) -> None:
    """The scan shifted, perhaps flipped, and with noise wherever it is not 0."""
    target = folder / case_name(number) / "flair.nii.gz"
    if target.exists():
        return
    header, voxels = read_scan(scan)
    random = np.random.default_rng(number)
    flipped = np.flip(voxels, tuple(axis for axis in (1, 2) if random.random() < 0.5))
    shifts = [int(random.integers(-reach, reach + 1)) for reach in (2, 8, 8)]
    moved = np.ascontiguousarray(np.roll(flipped, shifts, (0, 1, 2)))
    inside = moved != 0
    values = moved[inside]
    moved[inside] = np.clip(np.rint(values + random.normal(0, 0.02 * abs(values.mean()), values.size)), 1, 32767)
    target.parent.mkdir(parents=True, exist_ok=True)
    unfinished = target.with_suffix(".part")
    unfinished.write_bytes(gzip.compress(header + moved.tobytes(), 6, mtime=0))
    unfinished.rename(target)


def link_cohort(scans: Path, distinct: int, folder: Path, count: int) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    for number in range(count):
        (folder / case_name(number)).symlink_to(scans / case_name(number % distinct))
    return folder


def run_batch(command: list[str], specification: Path, cases: Path) -> tuple[float, float, Path]:
    """The seconds from start to exit, the peak resident MiB, and the output folder."""
    out = cases.with_name(cases.name + "-out")
    log = out.with_suffix(".log")
    shutil.rmtree(out, ignore_errors=True)
    arguments = [command[0], "batch", str(specification), "--cases", str(cases), "--out", str(out), "--no-html"]
    with log.open("w") as stream:
        start = time.perf_counter()
        process = subprocess.Popen(arguments + command[1:], stdout=stream, stderr=stream)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        raise SystemExit(f"voxql exited with {process.returncode}:\n{log.read_text()[-2000:]}")
    return seconds, usage.ru_maxrss / 1024, out


def measure(command: list[str], specification: Path, cases: Path, description: str) -> float:
    """Prints the figures of one batch, and returns its peak memory."""
    seconds, peak, out = run_batch(command, specification, cases)
    summary = json.loads((out / "summary.json").read_text())
    count = summary["cases"]["total"]
    with (out / "results.csv").open(newline="") as table:
        outcomes = {tuple(row[1:]) for row in csv.reader(table)}
    parts = ", ".join(f"{part} {summary['timing_ms'][part] / count:.2f}" for part in ("load", "plan", "compute"))
    print(f"{count} cases ({description}) on {summary['device']['name']}")
    print(f"  {seconds:.2f} s with start-up, {count / seconds:.1f} cases a second, peak resident memory {peak:.0f} MiB")
    print(f"  ms a case: {parts}; {len(outcomes) - 1} different rows", flush=True)
    return peak


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("scan", type=Path)
    parser.add_argument("specification", type=Path)
    parser.add_argument("scratch", type=Path, help="a folder for this benchmark alone; its scans are used again")
    parser.add_argument("--scans", type=int, default=500, help="how many different scans to make (500)")
    parser.add_argument("--cases", type=int, default=5000, help="the size of the larger cohort (5000); 0 for none")
    split = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    arguments = parser.parse_args(sys.argv[1:split])
    command = sys.argv[split + 1 :] or [str(Path(__file__).resolve().parent.parent / "build" / "voxql")]

    scratch = arguments.scratch.resolve()
    scans = scratch / f"scans-of-{arguments.scan.name}"
    with ProcessPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        list(pool.map(partial(make_case, arguments.scan, scans), range(arguments.scans)))
    cohort = partial(link_cohort, scans, arguments.scans)

    # Fills the kernel cache, as any earlier use would have.
    run_batch(command, arguments.specification, cohort(scratch / "first", min(2, arguments.scans)))
    small = measure(command, arguments.specification, cohort(scratch / "small", arguments.scans), "all different")
    if arguments.cases > 0:
        links = f"links to the same {arguments.scans} scans"
        large = measure(command, arguments.specification, cohort(scratch / "large", arguments.cases), links)
        print(f"peak memory of {arguments.cases} cases over that of {arguments.scans}: {large / small:.3f}")


if __name__ == "__main__":
    main()
