"""Times voxql beside ITK's filters and checks that their numbers agree, then runs kernel_bench and labelling_bench.

voxql's time is its median compute time, with the image on the device. ITK's is one run on all cores, with the image
in memory. Without SimpleITK there is only voxql's column.
"""

import argparse
import importlib.util
import math
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import resampling
from images import MADE, Subject, made_subjects
from program import Program
from workloads import WORKLOADS, Workload

TEMPLATES = Path("/usr/share/mricron/templates")
SCANS = [TEMPLATES / "ch2.nii.gz", TEMPLATES / "inia19-t1-brain.nii.gz"]
BUILT = Path(__file__).resolve().parents[2] / "build" / "voxql"
KERNEL_BENCHMARKS = ("kernel_bench", "labelling_bench")


def parse_options() -> argparse.Namespace:
    names = [*(workload.name for workload in WORKLOADS), "resample"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", default=str(BUILT), help="voxql; the kernel benchmarks must be beside it")
    parser.add_argument("--device", default="auto")
    parser.add_argument("--scan", type=Path, action="append", help="a scan of a head, in place of Debian's")
    parser.add_argument("--made", nargs="*", choices=MADE, default=list(MADE), help="images made from the first scan")
    parser.add_argument("--only", nargs="+", choices=names, default=names, help="workloads")
    parser.add_argument("--repeat", type=int, default=5, help="evaluations to take voxql's median of")
    parser.add_argument("--no-itk", action="store_true")
    parser.add_argument("--no-kernels", action="store_true", help="leave out the kernel benchmarks")
    options = parser.parse_args()
    options.scan = options.scan or SCANS
    for scan in options.scan:
        if not scan.exists():
            parser.error(f"there is no {scan}; install mricron-data, or name a scan with --scan")
    found = shutil.which(options.program)
    if found is None:
        parser.error(f"there is no program {options.program}; scripts/benchmark builds it")
    options.program = Path(found).absolute()
    options.no_itk |= importlib.util.find_spec("SimpleITK") is None
    return options


def itk_cells(workload: Workload, subject: Subject, numbers: list[float], milliseconds: float) -> tuple[str, bool]:
    """ITK's part of a row, and whether its numbers agree."""
    import itk_peer

    peer = itk_peer.run(workload.name, subject.path)
    if peer is None:
        return " | | |", True
    expected, peer_milliseconds = peer
    agree = all(math.isclose(a, b, rel_tol=workload.tolerance) for a, b in zip(numbers, expected, strict=True))
    verdict = "agree" if agree else f"DIFFER: {numbers} and ITK's {expected}"
    return f" {peer_milliseconds:.0f} | {peer_milliseconds / milliseconds:.1f} | {verdict} |", agree


def compare(options: argparse.Namespace, folder: Path) -> bool:
    program = Program(options.program, options.device, folder)
    subjects = [Subject(scan.name, scan.absolute()) for scan in options.scan]
    subjects += made_subjects(program, subjects[0].path, options.made)
    pairs = [(workload, subject) for workload in WORKLOADS if workload.name in options.only for subject in subjects]
    all_agree = True
    for index, (workload, subject) in enumerate(pairs):
        report = program.run(workload.text, "--set", f"SCAN={subject.path}", "--repeat", str(options.repeat))
        if index == 0:
            columns = ["voxql, ms"] + ([] if options.no_itk else ["ITK, ms", "ITK / voxql", "numbers"])
            print(f"Analyses and operators on {report['device']['name']}\n")
            print(f"| workload | image | size | {' | '.join(columns)} |\n|{' --- |' * 3}{' ---: |' * len(columns)}")
        milliseconds = report["timing_ms"]["compute"]
        size = "x".join(map(str, report["inputs"][0]["size"]))
        row = f"| {workload.name} | {subject.name} | {size} | {milliseconds:.2f} |"
        if not options.no_itk:
            numbers = [float(printed["value"]) for printed in report["prints"]]
            cells, agree = itk_cells(workload, subject, numbers, milliseconds)
            row += cells
            all_agree &= agree
        print(row, flush=True)
    if "resample" in options.only:
        print()
        all_agree &= resampling.compare(program, options.repeat, not options.no_itk)
    return all_agree


def main() -> int:
    options = parse_options()
    benchmarks = [] if options.no_kernels else [options.program.with_name(name) for name in KERNEL_BENCHMARKS]
    for benchmark in benchmarks:
        if not benchmark.exists():
            raise SystemExit(f"there is no {benchmark}; build it, or pass --no-kernels")
    with tempfile.TemporaryDirectory(prefix="voxql-benchmark-") as folder:
        right = compare(options, Path(folder))
    for benchmark in benchmarks:
        print(flush=True)
        right &= subprocess.run([benchmark, "--device", options.device], check=False).returncode == 0
    return 0 if right else 1


if __name__ == "__main__":
    sys.exit(main())
