"""The workloads from ITK's filters, through SimpleITK. `glioma` is missing: ITK has no crossCorrelation."""

import math
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeAlias

import numpy as np
import SimpleITK as sitk
from rivals import Timing

Image: TypeAlias = sitk.Image


def statistics(image: Image) -> sitk.StatisticsImageFilter:
    measured = sitk.StatisticsImageFilter()
    measured.Execute(image)
    return measured


def volume(mask: Image) -> float:
    return float(np.count_nonzero(sitk.GetArrayViewFromImage(mask)))


def mean(image: Image) -> float:
    return float(statistics(image).GetMean())


def deviation(image: Image) -> float:
    return float(statistics(image).GetSigma())


def greatest(image: Image) -> float:
    return float(sitk.GetArrayViewFromImage(image).max())


def single_precision(number: float) -> float:
    """A number that meets an image is first rounded to float32."""
    return float(np.float32(number))


def above(image: Image, share: float) -> Image:
    return image > single_precision(share * greatest(image))


def distances(mask: Image) -> Image:
    return sitk.SignedMaurerDistanceMap(mask, insideIsPositive=False, squaredDistance=False, useImageSpacing=True)


def dilate(mask: Image, radius: float) -> Image:
    return distances(mask) <= radius


def erode(mask: Image, radius: float) -> Image:
    return sitk.Not(dilate(sitk.Not(mask), radius))


def labels(mask: Image) -> Image:
    return sitk.ConnectedComponent(mask, True)


def chosen_components(mask: Image, choose: Callable[[np.ndarray], np.ndarray]) -> Image:
    """`choose` takes the array of labels and gives those to keep."""
    numbered = sitk.GetArrayFromImage(labels(mask))
    keep = np.zeros(int(numbered.max()) + 1, np.uint8)
    keep[choose(numbered)] = 1
    keep[0] = 0
    kept = sitk.GetImageFromArray(keep[numbered])
    kept.CopyInformation(mask)
    return kept


def largest(mask: Image) -> Image:
    def choose(numbered: np.ndarray) -> np.ndarray:
        sizes = np.bincount(numbered.ravel())
        sizes[0] = 0
        return np.flatnonzero(sizes == sizes.max())

    return chosen_components(mask, choose)


def through(target: Image, via: Image) -> Image:
    return chosen_components(via, lambda numbered: numbered[sitk.GetArrayViewFromImage(target) != 0])


def close_and_fill(mask: Image, radius: float) -> Image:
    def on_border(numbered: np.ndarray) -> np.ndarray:
        return np.concatenate([numbered.take([0, -1], axis).ravel() for axis in range(numbered.ndim)])

    return sitk.Not(chosen_components(sitk.Not(erode(dilate(mask, radius), radius)), on_border))


def otsu(image: Image, mask: Image) -> Image:
    return sitk.OtsuThreshold(image, mask, 0, 1, 128, True, 1) if volume(mask) else mask


def box(image: Image, radius: int) -> list[int]:
    return [radius] * int(image.GetDimension())


def tissue(t1: Image) -> list[float]:
    soft = otsu(t1, t1 == t1)
    head = close_and_fill(largest(soft), 8)
    deep = otsu(t1, soft & erode(head, 35))
    # With nothing deep enough the level is NaN, and no voxel compares with it.
    level = statistics(sitk.Mask(t1, deep)).GetSum() / volume(deep) if volume(deep) else math.nan
    low, high, dark = (single_precision(share * level) for share in (0.6, 1.15, 0.55))
    brain_like = (t1 >= low) & (t1 <= high)
    core = largest(erode(brain_like, 3))
    brain = close_and_fill(through(core, brain_like & dilate(core, 5)), 6)
    fluid = brain & (t1 < dark)
    white = otsu(t1, brain & sitk.Not(fluid))
    grey = brain & sitk.Not(fluid | white)
    return [volume(part) * math.prod(t1.GetSpacing()) / 1000 for part in (head, brain, white, grey, fluid)]


def regions(u: Image) -> list[float]:
    clean = sitk.Median(u, box(u, 1))
    seeds = dilate(erode(above(clean, 0.55), 2), 2)
    inner = sitk.BinaryErode(above(clean, 0.45), box(u, 1), sitk.sitkBox)
    grown = seeds | through(sitk.BinaryDilate(seeds, box(u, 1), sitk.sitkBox), inner)
    return [greatest(labels(grown)), volume(grown), volume(dilate(grown, 10))]


PEERS: dict[str, Callable[[Image], list[float]]] = {
    "tissue": tissue,
    "regions": regions,
    "lcc": lambda u: [greatest(labels(above(u, 0.4)))],
    "dt": lambda u: [mean(sitk.Maximum(distances(above(u, 0.4)), 0.0))],
    "dilate": lambda u: [volume(dilate(above(u, 0.4), 5))],
    "otsu": lambda u: [volume(sitk.OtsuThreshold(u, 0, 1, 128))],
    "median": lambda u: [mean(sitk.Median(u, box(u, 1)))],
    "maxFilter": lambda u: [mean(sitk.GrayscaleDilate(u, box(u, 3), sitk.sitkBox))],
    "gaussian": lambda u: [deviation(sitk.DiscreteGaussian(u, 4.0, 64, 1e-4))],
    "gradient": lambda u: [mean(sitk.GradientMagnitude(u))],
}


def run(name: str, path: Path) -> Iterator[Timing]:
    """One run on all cores, with the image in memory."""
    if name in PEERS:
        image = sitk.ReadImage(str(path), sitk.sitkFloat32)
        start = time.perf_counter()
        numbers = PEERS[name](image)
        yield Timing("ITK", 1000 * (time.perf_counter() - start), numbers)
