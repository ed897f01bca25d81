"""Single operators from the fastest libraries. Each is handed its input ready, and only its own call is timed."""

import importlib.util
import os
import statistics
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Timing:
    library: str
    milliseconds: float
    numbers: list[float]


Calls = dict[str, Callable[[], Any]]


def mean(image: Any) -> float:
    return float(image.mean(dtype="float64"))


# What turns a rival's result into the number that the workload prints, where that is not the mean.
PRINTED: dict[str, Callable[[Any], float]] = {
    "lcc": lambda labels: float(labels.max()),
    "dilate": lambda mask: float(mask.sum()),
    "gaussian": lambda image: float(image.std(dtype="float64")),
}


def ranks(arrays: Any, values: Any) -> Any:
    _, places, counts = arrays.unique(values, return_inverse=True, return_counts=True)
    return ((counts.cumsum() - counts) / values.size)[places]


def on_cpu(scan: NDArray[Any], bright: NDArray[np.bool_], steps: list[float]) -> Iterator[tuple[str, Calls]]:
    roots, dark, floats = np.sqrt(scan[bright], dtype=np.float32), ~bright, scan.astype(np.float32)
    yield "NumPy", {"ranks": lambda: ranks(np, roots)}
    if importlib.util.find_spec("cc3d"):
        import cc3d

        yield "cc3d", {"lcc": lambda: cc3d.connected_components(bright, connectivity=3**scan.ndim - 1)}
    if importlib.util.find_spec("edt"):
        import edt

        how = {"anisotropy": steps, "parallel": len(os.sched_getaffinity(0))}
        yield "edt", {"dt": lambda: edt.edt(dark, **how), "dilate": lambda: edt.edtsq(dark, **how) <= 25}
    if importlib.util.find_spec("diplib"):
        import diplib

        edge, sigmas = ["zero order"], [2 / step for step in steps[::-1]]
        filters: Calls = {
            "median": lambda: np.asarray(diplib.MedianFilter(scan, diplib.Kernel(3, "rectangular"), edge)),
            "maxFilter": lambda: np.asarray(diplib.Dilation(scan, diplib.SE(7, "rectangular"))),
            "gaussian": lambda: np.asarray(diplib.Gauss(floats, sigmas, 0, "FIR", edge, 4)),
        }
        yield "DIPlib", filters


def on_gpu(host: NDArray[Any], mask: NDArray[np.bool_], steps: list[float]) -> Iterator[tuple[str, Calls]]:
    if not importlib.util.find_spec("cupy"):
        return
    import cupy
    from cupyx.scipy import ndimage

    scan, bright = cupy.asarray(host), cupy.asarray(mask)
    floats, dark = scan.astype("float32"), ~bright
    roots, box, sigmas = cupy.sqrt(floats[bright]), cupy.ones([3] * scan.ndim, bool), [2 / step for step in steps]

    def finished(calls: Calls) -> Calls:
        def waiting(call: Callable[[], Any]) -> Callable[[], Any]:
            return lambda: (call(), cupy.cuda.Device().synchronize())[0]

        return {name: waiting(call) for name, call in calls.items()}

    calls: Calls = {
        "ranks": lambda: ranks(cupy, roots),
        "lcc": lambda: ndimage.label(bright, box)[0],
        "median": lambda: ndimage.median_filter(scan, 3, mode="nearest"),
        "maxFilter": lambda: ndimage.maximum_filter(scan, 7, mode="nearest"),
        "gaussian": lambda: ndimage.gaussian_filter(floats, sigmas, mode="nearest"),
    }
    yield "CuPy", finished(calls)
    if importlib.util.find_spec("cucim"):
        from cucim.core.operations.morphology import distance_transform_edt
        from cucim.skimage import measure

        calls = {
            "lcc": lambda: measure.label(bright, connectivity=scan.ndim),
            "dt": lambda: distance_transform_edt(dark, sampling=steps),
            "dilate": lambda: distance_transform_edt(dark, sampling=steps) <= 5,
        }
        yield "cuCIM", finished(calls)


def run(name: str, scan: NDArray[Any], spacing: list[float], has_gpu: bool) -> Iterator[Timing]:
    """The median of three calls, after one that may compile, from each library that has the operator."""
    bright = scan > np.float32(0.4 * float(scan.max()))
    for library, calls in (on_gpu if has_gpu else on_cpu)(scan, bright, spacing[: scan.ndim][::-1]):
        if name not in calls:
            continue
        number, times = PRINTED.get(name, mean)(calls[name]()), []
        for _ in range(3):
            start = time.perf_counter()
            calls[name]()
            times.append(1000 * (time.perf_counter() - start))
        yield Timing(library, statistics.median(times), [number])
