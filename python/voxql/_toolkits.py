"""SimpleITK's, nibabel's and Pillow's images as volumes. None is imported: whoever has such an image has done that."""

import sys
from typing import Any

import numpy as np

from ._arrays import Array, Geometry, Image, Volume, from_array, without_single_channel
from ._errors import Error

_MILLIMETRES = {1: 1e3, 3: 1e-3}  # By NIfTI's codes for metres and microns.
_RAS_TO_LPS = np.array([[-1.0], [-1.0], [1.0]])


def to_volume(image: object) -> Volume:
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
        if image.mode == "1":
            image = image.convert("L")
        elif image.mode not in ("L", "LA", "RGB", "RGBA", "F") and not image.mode.startswith("I"):
            image = image.convert("RGBA" if "transparency" in image.info or image.mode[-1] in "Aa" else "RGB")
        pixels = np.asarray(image)
    except (OSError, ValueError) as fault:
        raise Error(f"Pillow cannot read its pixels: {fault}") from fault
    return from_array(Image(pixels, channels=pixels.ndim == 3))


def _require_one_volume(size: tuple[int, ...]) -> None:
    if len(size) < 2 or any(length != 1 for length in size[3:]):
        raise Error(f"it must be one 2D or 3D image, but its size is {'x'.join(map(str, size))}")


def _geometry(spacing: Any, origin: Any, direction: Array) -> Geometry:
    """Of any number of axes, cut or filled to three."""
    axes = min(len(direction), 3)
    matrix = np.eye(3)
    matrix[:axes, :axes] = direction[:axes, :axes]
    return Geometry(tuple(map(float, (*spacing, 1)))[:3], tuple(map(float, (*origin, 0)))[:3], tuple(matrix.flat))


def _from_simpleitk(image: Any, sitk: Any) -> Volume:
    size, spacing, origin, direction = image.GetSize(), image.GetSpacing(), image.GetOrigin(), image.GetDirection()
    _require_one_volume(size)
    if "label" in image.GetPixelIDTypeAsString():
        raise Error("it is a label map; make it an image with SimpleITK.LabelMapToLabel")
    if 0 in size:
        raise Error("it has no voxels")
    view = sitk.GetArrayViewFromImage(image).reshape(*size[:3][::-1], -1)
    # SimpleITK copies on write, so this second reference keeps the voxels as they are whatever becomes of the first.
    owner = sitk.Image(image)

    def rebuild(voxels: Array) -> Any:
        array = without_single_channel(voxels.reshape(*size[::-1], -1))
        made = sitk.GetImageFromArray(_bools_as_bytes(array), isVector=voxels.shape[-1] > 1)
        made.SetSpacing(spacing)
        made.SetOrigin(origin)
        made.SetDirection(direction)
        return made

    return Volume(view, _geometry(spacing, origin, np.reshape(direction, (len(size), -1))), rebuild, owner)


def _bools_as_bytes(array: Array) -> Array:
    return array.view(np.uint8) if array.dtype == np.bool_ else array


def _nibabel_geometry(image: Any) -> Geometry:
    header = image.header
    affine = np.array(header.get_best_affine() if image.affine is None else image.affine, float)
    lengths = np.linalg.norm(affine[:3, :3], axis=0)
    if not np.isfinite(affine).all() or not lengths[: len(image.shape)].all():
        raise Error("its affine gives its voxels no size")
    lengths[lengths == 0] = 1
    # A file's spacing is its zooms, and the last bit of a spacing can move a distance across a threshold.
    zooms = np.array((*header.get_zooms(), 1)[:3], float)
    spacing = np.where(np.isclose(zooms, lengths, rtol=1e-5, atol=0), zooms, lengths)
    unit = _MILLIMETRES.get(int(header["xyzt_units"]) & 7, 1.0) if hasattr(header, "get_xyzt_units") else 1.0
    placement = affine[:3] * _RAS_TO_LPS + 0.0
    # A 2D file has no thickness.
    steps = np.where(np.arange(3) < len(image.shape), spacing * unit, 1)
    return _geometry(steps, placement[:, 3] * unit, placement[:, :3] / lengths)


def _from_nibabel(image: Any, nibabel: Any) -> Volume:
    shape = tuple(map(int, image.shape))
    # NIfTI keeps a vector's components on the fifth axis.
    size = shape[:3] if len(shape) == 5 and shape[3] == 1 else shape
    _require_one_volume(size)
    try:
        data = np.asarray(image.dataobj)
    except (OSError, EOFError) as fault:
        raise Error(f"nibabel cannot read its voxels: {fault}") from fault
    if data.dtype.names:
        data = np.stack([data[colour] for colour in data.dtype.names], axis=-1)
    if data.size == 0:
        raise Error("it has no voxels")
    voxels = np.moveaxis(data.reshape(*size[:3], -1).T, 0, -1)
    kind, header = type(image), image.header.copy()
    affine = None if image.affine is None else image.affine.copy()

    def rebuild(voxels: Array) -> Any:
        array = _nibabel_array(_bools_as_bytes(voxels), size)
        is_nifti = issubclass(kind, nibabel.Nifti1Pair)
        can_hold = issubclass(kind, nibabel.AnalyzeImage | nibabel.MGHImage) and array.dtype in (np.uint8, np.float32)
        if is_nifti or (can_hold and array.shape == size):
            made = kind(array, affine, header)
            made.set_data_dtype(array.dtype)
        else:
            made = nibabel.Nifti1Image(array, affine, dtype=array.dtype)
        if isinstance(made, nibabel.Nifti1Pair):
            # These told of the scan's values, and would mislead a viewer.
            made.header["cal_min"] = made.header["cal_max"] = 0
            made.header.set_intent("none" if array.shape == size else "vector")
        return made

    return Volume(voxels, _nibabel_geometry(image), rebuild)


def _nibabel_array(voxels: Array, size: tuple[int, ...]) -> Array:
    channels = voxels.shape[-1]
    if channels >= 3 and voxels.dtype == np.uint8:
        voxels = voxels.view([(colour, np.uint8) for colour in "RGBA"[:channels]])
    if voxels.shape[-1] == 1:
        return voxels[..., 0].T.reshape(size)
    return np.moveaxis(voxels, -1, 0).T.reshape(*(*size, 1, 1)[:4], channels)
