"""NumPy arrays to and from the engine's images."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arguments import Spacing, spacing_steps
from ._errors import Error

Array: TypeAlias = NDArray[Any]

# In the order of voxql::VoxelType.
VOXEL_TYPES = [np.dtype(code) for code in ("u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8", "f4", "f8")]
_MOST_CHANNELS = 4
_TYPE_NUMBERS = {(dtype.kind, dtype.itemsize): number for number, dtype in enumerate(VOXEL_TYPES)}


@dataclass(frozen=True, eq=False)
class Image:
    """An array indexed [z, y, x] or [y, x], with what an array cannot say by itself.

    `spacing` is in mm: `{"x": 0.5, "y": 0.5, "z": 2}`, or the same as `(0.5, 0.5, 2)`, which is the reverse of the
    order of the indices; or one number for every axis. With `channels`, one more axis, the last, holds grey, grey and
    alpha, RGB or RGBA. The array is not copied.
    """

    array: ArrayLike
    _: KW_ONLY
    spacing: Spacing | None = None
    channels: bool = False


class Geometry(NamedTuple):
    """In mm and in LPS space, x first. `direction` is row by row."""

    spacing: tuple[float, ...] = (1.0, 1.0, 1.0)
    origin: tuple[float, ...] = (0.0, 0.0, 0.0)
    direction: tuple[float, ...] = (1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0)


class Volume(NamedTuple):
    """An image of any kind, as voxels indexed [z, y, x, channel] or [y, x, channel]."""

    voxels: Array
    # None for a bare array.
    geometry: Geometry | None = None
    # Makes an image of the kind and in the place of the original, from voxels indexed as these are.
    rebuild: Callable[[Array], Any] | None = None
    # What keeps `voxels` alive, where the array does not.
    owner: object = None

    @property
    def shape(self) -> tuple[int, ...]:
        return self.voxels.shape[:-1]

    @property
    def extent(self) -> tuple[int, ...]:
        """The shape that the engine sees, which drops one axis of size 1 from three."""
        shape = self.shape
        if len(shape) == 2 or 1 not in shape:
            return shape
        dropped = shape.index(1)
        return shape[:dropped] + shape[dropped + 1 :]


def without_single_channel(voxels: Array) -> Array:
    return voxels[..., 0] if voxels.shape[-1] == 1 else voxels


def _advice_on_axes(shape: tuple[int, ...], spacing: Spacing | None) -> str:
    """What to pass in place of an array with axes to spare. A short axis may hold channels, first or last."""
    if len(shape) < 3:
        return ""

    def image(array: str, *options: str) -> str:
        kept = [] if spacing is None else [f"spacing={tuple(spacing_steps(spacing))}"]
        return f"`voxql.Image({', '.join([array, *kept, *options])})`" if kept or options else f"`{array}`"

    ways = []
    spare = ", ".join("0" * max(len(shape) - 3, 1))
    if len(shape) > 4 or shape[0] <= _MOST_CHANNELS or shape[-1] > _MOST_CHANNELS:
        ways.append(f"if its channels or frames come first, pass one, as in {image(f'array[{spare}]')}")
    if len(shape) <= 4 and (shape[-1] <= _MOST_CHANNELS or shape[0] > _MOST_CHANNELS):
        ways.append(f"if its channels or frames come last, pass one, as in {image('array[..., 0]')}")
    if len(shape) <= 4 and 1 < shape[0] <= _MOST_CHANNELS:
        ways.append(f"if its first axis holds colours, {image('numpy.moveaxis(array, 0, -1)', 'channels=True')}")
    if len(shape) <= 4 and 1 < shape[-1] <= _MOST_CHANNELS:
        ways.append(f"if its last axis holds colours, {image('array', 'channels=True')}")
    return "".join(f"; {way}" for way in ways)


def from_array(image: object) -> Volume:
    given = image if isinstance(image, Image) else Image(image)  # type: ignore[arg-type]
    if isinstance(given.array, np.ndarray) and np.any(getattr(given.array, "mask", False)):
        raise Error("it is a masked array; say what its masked voxels hold, with .filled(value)")
    try:
        voxels = np.asarray(given.array)
    except ValueError as fault:
        raise Error(f"it is not an array: {fault}") from None
    if voxels.ndim == 0:
        kinds = "a NumPy array, a voxql.Image, or an image of SimpleITK, nibabel or Pillow"
        raise Error(f"it must be {kinds}, not {type(given.array).__name__}")
    if voxels.ndim - given.channels not in (2, 3) or (given.channels and voxels.shape[-1] > _MOST_CHANNELS):
        wanted = "[z, y, x] or [y, x]"
        if given.channels:
            wanted = f"[z, y, x, channel] or [y, x, channel], with 1 to {_MOST_CHANNELS} channels"
        advice = _advice_on_axes(voxels.shape, given.spacing)
        raise Error(f"it must be indexed {wanted}, but its shape is {voxels.shape}{advice}")
    if not given.channels:
        voxels = voxels[..., None]
    if given.spacing is None:
        return Volume(voxels)
    steps = spacing_steps(given.spacing)
    if len(steps) == 2 and voxels.ndim == 4 and len(voxels) > 1:
        raise Error("it is 3D, so its spacing needs x, y and z")
    return Volume(voxels, Geometry((*steps, 1.0)[:3]))


def _engine_voxels(voxels: Array) -> tuple[Array, int]:
    """Contiguous, aligned and of one of the engine's types, with the number of that type. Copies only if it must."""
    kind = voxels.dtype.kind
    if kind == "b":
        voxels = voxels.view(np.uint8)
        # Pillow stores True as 255.
        if voxels.size and voxels.max() > 1:
            voxels = np.minimum(voxels, 1)
    elif kind not in "iuf":
        raise Error(f"its voxels must be real numbers or bools, not {voxels.dtype}")
    number = _TYPE_NUMBERS.get((voxels.dtype.kind, voxels.itemsize), _TYPE_NUMBERS["f", 4])
    if voxels.dtype != VOXEL_TYPES[number] or not (voxels.flags.c_contiguous and voxels.flags.aligned):
        with np.errstate(all="ignore"):
            voxels = voxels.astype(VOXEL_TYPES[number], order="C")
    return voxels, number


def to_engine(volume: Volume) -> _core.Image:
    shape, channels = volume.shape, volume.voxels.shape[-1]
    spacing, origin, direction = volume.geometry or Geometry()
    grid = (len(shape), (*shape[::-1], 1)[:3], spacing, origin, direction)
    # One voxel stands in first, so that an image past a limit is refused before it is copied.
    _core.Image(np.zeros(1), 0, channels, *grid)
    voxels, number = _engine_voxels(volume.voxels)
    return _core.Image(voxels, number, channels, *grid)


def from_engine(image: _core.Image) -> Volume:
    """The image's own memory, which the array keeps alive."""
    number, channels, is_mask, dimension, size, spacing = image.describe()
    voxels: Array = np.frombuffer(memoryview(image), np.bool_ if is_mask else VOXEL_TYPES[number])
    return Volume(voxels.reshape(*size[dimension - 1 :: -1], channels), Geometry(tuple(spacing)))
