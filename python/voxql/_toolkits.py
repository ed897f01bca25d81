"""SimpleITK's, nibabel's and Pillow's images as volumes. None is imported: whoever has such an image has done that."""

import math
import sys
from typing import Any

import numpy as np

from ._arrays import Array, Geometry, Image, Mask, Volume, as_mask, from_array
from ._errors import Error

_RAS_TO_LPS = np.array([[-1.0], [-1.0], [1.0]])


def to_volume(image: object) -> Volume:
    if isinstance(image, Mask):
        inner: Any = image.image
        return as_mask(to_volume(inner if image.spacing is None else Image(inner, spacing=image.spacing)))
    if (sitk := sys.modules.get("SimpleITK")) and isinstance(image, sitk.Image):
        return _from_simpleitk(image, sitk)
    if (nibabel := sys.modules.get("nibabel")) and isinstance(image, nibabel.spatialimages.SpatialImage):
        return _from_nibabel(image, nibabel)
    if (pillow := sys.modules.get("PIL.Image")) and isinstance(image, pillow.Image):
        return _from_pillow(image)
    return from_array(image)


def _from_pillow(image: Any) -> Volume:
    """As `load` reads it. As a bare array, its colours would be a third axis and its palette's indices grey."""
    try:
        indices = np.asarray(image)[None, ..., None] if image.mode == "P" else None
        if image.mode == "1":
            image = image.convert("L")
        elif image.mode not in ("L", "LA", "RGB", "RGBA", "F") and not image.mode.startswith("I"):
            image = image.convert("RGBA" if "transparency" in image.info or image.mode[-1] in "Aa" else "RGB")
        pixels = np.asarray(image)
    except (OSError, ValueError) as fault:
        raise Error(f"Pillow cannot read its pixels: {fault}") from fault
    return from_array(Image(pixels, channels=pixels.ndim == 3))._replace(palette_indices=indices)


def _count_frames(size: tuple[int, ...]) -> int:
    if len(size) < 2 or sum(length > 1 for length in size[3:]) > 1:
        raise Error(f"it must be a 2D or 3D image or one series of them, but its size is {'x'.join(map(str, size))}")
    if 0 in size:
        raise Error("it has no voxels")
    return math.prod(size[3:])


def _size_of_result(result: Volume, own_size: tuple[int, ...] | None) -> tuple[int, ...]:
    """x first, and the frames fourth. On an input's own grid, it has that input's axes of size 1."""
    size = own_size or result.shape[::-1]
    if result.is_series:
        return (*(*size, 1)[:3], len(result.voxels))
    return size if math.prod(size[3:]) == 1 else size[:3]


def _bools_as_bytes(array: Array) -> Array:
    return array.view(np.uint8) if array.dtype == np.bool_ else array


def _filled(spacing: Any, origin: Any, direction: Any, axes: int) -> tuple[tuple[float, ...], ...]:
    """A geometry of any number of axes, cut or filled to so many."""
    given = math.isqrt(np.size(direction))
    kept = min(given, axes)
    matrix = np.eye(axes)
    matrix[:kept, :kept] = np.reshape(direction, (given, given))[:kept, :kept]
    parts = ((*spacing, *[1] * axes)[:axes], (*origin, *[0] * axes)[:axes], matrix.flat)
    return tuple(tuple(map(float, part)) for part in parts)


def _from_simpleitk(image: Any, sitk: Any) -> Volume:
    size, place = image.GetSize(), (image.GetSpacing(), image.GetOrigin(), image.GetDirection())
    frames = _count_frames(size)
    if "label" in image.GetPixelIDTypeAsString():
        raise Error("it is a label map; make it an image with SimpleITK.LabelMapToLabel")
    view = sitk.GetArrayViewFromImage(image).reshape(frames, *size[:3][::-1], -1)
    # SimpleITK copies on write, so this second reference keeps the voxels as they are whatever becomes of the first.
    owner = sitk.Image(image)

    def rebuild(result: Volume, on_own_grid: bool) -> Any:
        made_size = _size_of_result(result, size if on_own_grid else None)
        spacing, origin, direction = place if on_own_grid else result.geometry[:3]
        # Two axes cannot say where a slice lies off the plane z = 0.
        if len(made_size) == 2 and not on_own_grid and any((origin[2], *direction[6:8])):
            made_size = (*made_size, 1)
        channels = result.voxels.shape[-1]
        array = _bools_as_bytes(result.voxels).reshape(*made_size[::-1], *[channels] * (channels > 1))
        made = sitk.GetImageFromArray(array, isVector=channels > 1)
        spacing, origin, direction = _filled(spacing, origin, direction, len(made_size))
        made.SetSpacing(spacing)
        made.SetOrigin(origin)
        made.SetDirection(direction)
        return made

    spacing, origin, direction = _filled(*place, 3)
    return Volume(view, Geometry(spacing, origin, direction, placed=True), rebuild, owner, is_series=frames > 1)


def _nibabel_geometry(image: Any, nibabel: Any) -> Geometry:
    header = image.header
    affine = np.array(header.get_best_affine() if image.affine is None else image.affine, float)
    lengths = np.linalg.norm(affine[:3, :3], axis=0)
    if not np.isfinite(affine).all() or not lengths[: len(image.shape)].all():
        raise Error("its affine gives its voxels no size")
    if isinstance(image, nibabel.Nifti1Pair):
        # A new image brings its header in line with the affine, as saving does.
        header = type(image)(image.dataobj, image.affine, header).header
        return Geometry(placed=bool(header["sform_code"] > 0 or header["qform_code"] > 0), nifti=header.binaryblock)
    lengths[lengths == 0] = 1
    # A file's spacing is its zooms, and the last bit of a spacing can move a distance across a threshold.
    zooms = np.array((*header.get_zooms(), 1)[:3], float)
    steps = np.where(np.isclose(zooms, lengths, rtol=1e-5, atol=0), zooms, lengths)
    placement = affine[:3] * _RAS_TO_LPS + 0.0
    # A 2D file has no thickness.
    steps = np.where(np.arange(3) < len(image.shape), steps, 1)
    spacing, origin, direction = _filled(steps, placement[:, 3], placement[:, :3] / lengths, 3)
    return Geometry(spacing, origin, direction, placed=not isinstance(image, nibabel.AnalyzeImage))


def _from_nibabel(image: Any, nibabel: Any) -> Volume:
    try:
        data = np.asarray(image.dataobj)
    except (OSError, EOFError) as fault:
        raise Error(f"nibabel cannot read its voxels: {fault}") from fault
    if data.dtype.names:
        data = np.stack([data[colour] for colour in data.dtype.names], axis=-1)
    else:
        # NIfTI keeps a vector's components on the fifth axis.
        data = np.moveaxis(data, 4, -1) if data.ndim > 4 else data[..., None]
    size = data.shape[:-1] if len(image.shape) < 5 or math.prod(data.shape[3:-1]) > 1 else data.shape[:3]
    frames = _count_frames(size)
    voxels = np.moveaxis(data.reshape(*size[:3], frames, data.shape[-1]).T, 0, -1)
    kind, header = type(image), image.header.copy()
    affine = None if image.affine is None else image.affine.copy()

    def rebuild(result: Volume, on_own_grid: bool) -> Any:
        array = _nibabel_array(result, _size_of_result(result, size if on_own_grid else None))
        is_nifti = issubclass(kind, nibabel.Nifti1Pair)
        can_hold = issubclass(kind, nibabel.AnalyzeImage | nibabel.MGHImage) and array.dtype in (np.uint8, np.float32)
        if not on_own_grid:
            forms = nibabel.Nifti1Header(result.geometry.nifti, check=False)
            forms.set_data_shape(array.shape)
            made = nibabel.Nifti1Image(array, forms.get_best_affine(), forms, dtype=array.dtype)
        elif is_nifti or (can_hold and array.ndim < 5):
            made = kind(array, affine, header)
            made.set_data_dtype(array.dtype)
        else:
            made = nibabel.Nifti1Image(array, affine, dtype=array.dtype)
        if isinstance(made, nibabel.Nifti1Pair):
            # These told of the scan's values, and would mislead a viewer.
            made.header["cal_min"] = made.header["cal_max"] = 0
            made.header.set_intent("vector" if array.ndim == 5 else "none")
        return made

    return Volume(voxels, _nibabel_geometry(image, nibabel), rebuild, is_series=frames > 1)


def _nibabel_array(result: Volume, size: tuple[int, ...]) -> Array:
    voxels = _bools_as_bytes(result.voxels)
    channels = voxels.shape[-1]
    if channels >= 3 and result.has_colours and voxels.dtype == np.uint8:
        voxels = voxels.view([(colour, np.uint8) for colour in "RGBA"[:channels]])
    if voxels.shape[-1] == 1:
        return voxels[..., 0].T.reshape(size)
    return np.moveaxis(voxels, -1, 0).T.reshape(*(*size, 1, 1)[:4], channels)
