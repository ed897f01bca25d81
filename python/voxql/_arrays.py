"""NumPy arrays to and from the engine's images."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arguments import Spacing, spacing_steps
from ._errors import Error

Array: TypeAlias = NDArray[Any]

# In the order of voxql::VoxelType.
VOXEL_TYPES = [np.dtype(code) for code in ("u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8", "f4", "f8")]
_MOST_COLOURS = 4
# In the order of voxql::ImageKind.
Kind: TypeAlias = Literal["mask", "numbers", "model", "labels"]
KINDS: tuple[Kind, ...] = ("mask", "numbers", "model", "labels")
_TYPE_NUMBERS = {(dtype.kind, dtype.itemsize): number for number, dtype in enumerate(VOXEL_TYPES)}


@dataclass(frozen=True, eq=False)
class Image:
    """An array indexed [z, y, x] or [y, x], with what an array cannot say by itself.

    `spacing` is in mm: `{"x": 0.5, "y": 0.5, "z": 2}`, or the same as `(0.5, 0.5, 2)`, which is the reverse of the
    order of the indices; or one number for every axis. The array is not copied.

    `channels=True` says that one more axis, the last, holds grey, grey and alpha, RGB or RGBA. `"first"` or `"last"`
    says that this axis holds any number of channels that are no colours, as in a network's output. With `frames`, one
    more axis before all others holds the frames of a series.
    """

    array: ArrayLike
    _: KW_ONLY
    spacing: Spacing | None = None
    channels: bool | Literal["first", "last"] = False
    frames: bool = False


@dataclass(frozen=True, eq=False)
class Mask:
    """An array or another image that is bound as the mask of its voxels other than 0, and not as a model.

    `spacing` is for an array, as in `Image`.
    """

    image: object
    _: KW_ONLY
    spacing: Spacing | None = None


class Geometry(NamedTuple):
    """In mm and in LPS space, x first. `direction` is row by row."""

    spacing: tuple[float, ...] = (1.0, 1.0, 1.0)
    origin: tuple[float, ...] = (0.0, 0.0, 0.0)
    direction: tuple[float, ...] = (1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0)
    # Whether it says where the voxels lie in the patient.
    placed: bool = False
    # The header of a NIfTI file. On the way to the engine it replaces the rest.
    nifti: bytes = b""


class Volume(NamedTuple):
    """An image of any kind, as voxels indexed [frame, z, y, x, channel] or [frame, y, x, channel]."""

    voxels: Array
    geometry: Geometry = Geometry()
    # Makes a result an image of the same package. The flag says that it lies on this one's own grid.
    rebuild: "Callable[[Volume, bool], Any] | None" = None
    # What keeps `voxels` alive, where the array does not.
    owner: object = None
    kind: Kind = "model"
    # Whether the user's array has, or is to get, an axis of frames, though there may be only one.
    is_series: bool = False
    has_colours: bool = True
    channels_first: bool = False
    palette_indices: Array | None = None

    @property
    def shape(self) -> tuple[int, ...]:
        return self.voxels.shape[1:-1]

    def with_shape(self, shape: tuple[int, ...]) -> "Volume":
        """With other axes of size 1."""
        return self._replace(voxels=self.voxels.reshape(len(self.voxels), *shape, -1))

    def to_array(self, channels_first: bool = False) -> Array:
        """Without the axes that it has no use for."""
        voxels = self.voxels
        if voxels.shape[-1] == 1:
            voxels = voxels[..., 0]
        elif channels_first and not self.has_colours:
            voxels = np.moveaxis(voxels, -1, 1)
        return voxels if self.is_series else voxels[0]

    @property
    def extent(self) -> tuple[int, ...]:
        """The shape that the engine sees, which drops one axis of size 1 from three."""
        shape = self.shape
        if len(shape) == 2 or 1 not in shape:
            return shape
        dropped = shape.index(1)
        return shape[:dropped] + shape[dropped + 1 :]


def _advice_on_axes(shape: tuple[int, ...], spacing: Spacing | None) -> str:
    """What to pass in place of an array with axes to spare. A short axis may hold channels, first or last."""
    if len(shape) < 3:
        return ""

    def image(array: str, *options: str) -> str:
        kept = [] if spacing is None else [f"spacing={tuple(spacing_steps(spacing))}"]
        return f"`voxql.Image({', '.join([array, *kept, *options])})`" if kept or options else f"`{array}`"

    ways = []
    spare = ", ".join("0" * max(len(shape) - 3, 1))
    if len(shape) > 4 or shape[0] <= _MOST_COLOURS or shape[-1] > _MOST_COLOURS:
        ways.append(f"if its channels or frames come first, pass one, as in {image(f'array[{spare}]')}")
    if len(shape) <= 4 and (shape[-1] <= _MOST_COLOURS or shape[0] > _MOST_COLOURS):
        ways.append(f"if its channels or frames come last, pass one, as in {image('array[..., 0]')}")
    if len(shape) <= 4 and 1 < shape[0] <= _MOST_COLOURS:
        ways.append(f"if its first axis holds colours, {image('numpy.moveaxis(array, 0, -1)', 'channels=True')}")
    if len(shape) <= 4 and 1 < shape[-1] <= _MOST_COLOURS:
        ways.append(f"if its last axis holds colours, {image('array', 'channels=True')}")
    ways.append('for all of a series, or of channels that are no colours, give frames=True, channels="first" or "last"')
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
    channels, is_series = given.channels, bool(given.frames)
    if channels not in (False, True, "first", "last"):
        raise Error(f'channels must be True, False, "first" or "last", not {channels!r}')
    has_colours = not isinstance(channels, str)
    too_many = channels and has_colours and voxels.shape[-1] > _MOST_COLOURS
    if too_many or voxels.ndim - bool(channels) - is_series not in (2, 3):
        before = "frame, " * is_series + "channel, " * (channels == "first")
        after = ", channel" if channels and channels != "first" else ""
        limit = f", with 1 to {_MOST_COLOURS} channels" if channels and has_colours else ""
        advice = _advice_on_axes(voxels.shape, given.spacing) if has_colours and not is_series else ""
        raise Error(
            f"it must be indexed [{before}z, y, x{after}] or [{before}y, x{after}]{limit}, "
            f"but its shape is {voxels.shape}{advice}"
        )
    if not is_series:
        voxels = voxels[None]
    if channels == "first":
        voxels = np.moveaxis(voxels, 1, -1)
    elif not channels:
        voxels = voxels[..., None]
    steps = spacing_steps(given.spacing)
    if len(steps) == 2 and voxels.ndim == 5 and voxels.shape[1] > 1:
        raise Error("it is 3D, so its spacing needs x, y and z")
    geometry = Geometry((*steps, 1.0, 1.0, 1.0)[:3])
    return Volume(voxels, geometry, is_series=is_series, has_colours=has_colours, channels_first=channels == "first")


def as_mask(volume: Volume) -> Volume:
    voxels = volume.voxels if volume.palette_indices is None else volume.palette_indices
    if len(voxels) > 1 or voxels.shape[-1] > 1:
        raise Error(f"a mask has one frame and one channel, not {len(voxels)} and {voxels.shape[-1]}")
    if voxels.dtype.kind == "f" and not np.array_equal(voxels, np.floor(voxels)):
        raise Error("a mask has bools or whole numbers; compare it with a threshold first")
    if voxels.dtype.kind in "iuf":
        voxels = voxels != 0
    return volume._replace(voxels=voxels, kind="mask", palette_indices=None)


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


def to_engine(volume: Volume) -> tuple[_core.Image, list[str]]:
    """With the warnings that a file of it would get."""
    shape, (spacing, origin, direction, placed, nifti) = volume.shape, volume.geometry
    size = (*shape[::-1], 1)[:3]

    def view(voxels: Array, number: int, channels: int) -> _core.Image:
        grid = (len(shape), size, spacing, origin, direction)
        return _core.Image(voxels, number, channels, len(volume.voxels), *grid, placed, volume.has_colours)

    # One voxel stands in first, so that an image past a limit is refused before it is copied.
    view(np.zeros(1), 0, volume.voxels.shape[-1])
    image = view(*_engine_voxels(volume.voxels), volume.voxels.shape[-1])
    if volume.palette_indices is not None:
        image.set_palette_indices(view(*_engine_voxels(volume.palette_indices), 1))
    return image, image.place_as_nifti(nifti) if nifti else []


def from_engine(image: _core.Image, kind: Kind = "model", is_list: bool = False) -> Volume:
    """The image's own memory, which the array keeps alive."""
    number, channels, frames, dimension, size, spacing, origin, direction, placed, has_colours = image.describe()
    voxels: Array = np.frombuffer(memoryview(image), np.bool_ if kind == "mask" else VOXEL_TYPES[number])
    return Volume(
        voxels.reshape(frames, *size[dimension - 1 :: -1], channels),
        Geometry(tuple(spacing), tuple(origin), tuple(direction), placed, image.nifti_header()),
        kind=kind,
        is_series=is_list or frames > 1,
        has_colours=has_colours and channels <= _MOST_COLOURS,
    )
