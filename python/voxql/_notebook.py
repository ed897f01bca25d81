"""A result as HTML: its values, and one slice with the masks drawn over the input."""

import base64
import html
import os
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from . import _core
from ._arrays import Array, Volume, from_engine
from ._errors import Error

_COLOURS = [(230, 159, 0), (86, 180, 233), (0, 158, 115), (204, 121, 167), (240, 228, 66), (213, 94, 0)]
_SHOWN_PIXELS = 320
# A notebook file holds all that is shown.
_MOST_PIXELS = 512
_MOST_ROWS = 100
_MOST_CHARACTERS = 300


class Backdrop(NamedTuple):
    """The first input of a run: all of it, its middle slice, or the file to read it from when it is shown."""

    volume: Volume | None = None
    middle: Array | None = None
    path: str = ""

    @staticmethod
    def choose(inputs: list[tuple[str, str]], bound: Mapping[str, Volume], whole: bool) -> "Backdrop":
        """Only a result with images keeps the `whole` input alive, so that a list of values stays small."""
        if not inputs:
            return Backdrop()
        name, path = inputs[0]
        if path:
            return Backdrop(path=os.path.abspath(path))
        if whole:
            return Backdrop(bound[name])
        slices = _slices(bound[name])
        return Backdrop(middle=_thinned(slices[len(slices) // 2]).copy())

    def slices(self) -> Array | None:
        if self.volume is not None:
            return _slices(self.volume)
        if self.middle is not None:
            return self.middle[None]
        try:
            return _slices(from_engine(_core.read_image(os.fsencode(self.path)))) if self.path else None
        except Error:
            return None


def _slices(volume: Volume) -> Array:
    """Indexed [z, y, x, channel] on the engine's grid."""
    return volume.voxels.reshape(*(1, *volume.extent)[-3:], -1)


def _thinned(plane: Array) -> Array:
    step = -(-max(plane.shape[:2]) // _MOST_PIXELS)
    return plane[::step, ::step]


def _text(value: object) -> str:
    text = str(value).lower() if isinstance(value, bool) else str(value)
    if isinstance(value, float):
        text = f"{value:.10g}"
    if len(text) > _MOST_CHARACTERS:
        text = text[:_MOST_CHARACTERS] + "…"
    escaped = html.escape(text.encode("utf-8", "replace").decode())
    # Jupyter takes what stands between two dollar signs of one element for TeX.
    return escaped.replace("$", "<span>$</span>")


def _shades(plane: Array) -> Array:
    """RGB from 0 to 255, for a plane indexed [y, x, channel]."""
    colours = plane[..., :3] if plane.shape[-1] >= 3 else plane[..., :1].repeat(3, axis=-1)
    with np.errstate(all="ignore"):
        values = colours.astype(np.float64)
        finite = values[np.isfinite(values)]
        if finite.size and not (plane.dtype == np.uint8 and plane.shape[-1] >= 3):
            low, high = finite.min(), np.percentile(finite, 99.5)
            values = (values - low) * 255 / ((high - low) or (finite.max() - low) or 1)
    shades: Array = np.nan_to_num(values).clip(0, 255)
    return shades


def _draw(picture: Array, mask: Array, colour: tuple[int, int, int]) -> None:
    around = np.pad(mask, 1)
    inner = mask & around[:-2, 1:-1] & around[2:, 1:-1] & around[1:-1, :-2] & around[1:-1, 2:]
    picture[inner] = 0.7 * picture[inner] + 0.3 * np.array(colour)
    picture[mask & ~inner] = colour


def _figure(volumes: Mapping[str, Volume], backdrop: Backdrop, spacing: list[float]) -> str:
    stacks = {name: _slices(volume) for name, volume in volumes.items()}
    masks = {name: stack[..., 0] for name, stack in stacks.items() if stack.dtype == np.bool_}
    shown = next((name for name in stacks if name not in masks), None)
    ground = backdrop.slices() if shown is None else stacks[shown]
    first = next(iter(masks.values()), None)
    if first is not None and (ground is None or ground.shape[:3] != first.shape):
        ground = np.broadcast_to(np.uint8(0), (*first.shape, 1))
    if ground is None:
        return ""

    areas = (np.count_nonzero(mask, axis=(1, 2)) for mask in masks.values())
    z = next((int(area.argmax()) for area in areas if area.any()), len(ground) // 2)
    picture = _shades(_thinned(ground[z]))
    caption = [f"z = {z}"] * (len(ground) > 1) + ([] if shown is None else [_text(shown)])
    for number, (name, mask) in enumerate(masks.items()):
        colour = _COLOURS[number % len(_COLOURS)]
        _draw(picture, _thinned(mask[z]), colour)
        caption.append(f'<span style="color:rgb{colour}">■</span> {_text(name)}')

    extent = np.multiply(picture.shape[1::-1], spacing[:2] or 1)
    width, height = np.maximum(extent * _SHOWN_PIXELS / extent.max(), 1).round().astype(int)
    png = _core.encode_png(np.ascontiguousarray(picture.round(), np.uint8))
    return (
        f'<figure style="margin:0"><img alt="A slice" src="data:image/png;base64,'
        f'{base64.b64encode(png).decode()}" style="width:{width}px;height:{height}px;'
        f'image-rendering:pixelated"><figcaption>{" &emsp;".join(caption)}</figcaption></figure>'
    )


def result_html(
    prints: Mapping[str, object],
    warnings: list[str],
    volumes: Mapping[str, Volume],
    backdrop: Backdrop,
    spacing: list[float],
) -> str:
    rows = [*(("warning", warning) for warning in warnings), *prints.items()]
    if len(rows) > _MOST_ROWS:
        rows[_MOST_ROWS:] = [("…", f"{len(rows) - _MOST_ROWS} more")]
    cells = "".join(f"<tr><th>{_text(label)}</th><td>{_text(value)}</td></tr>" for label, value in rows)
    parts = _figure(volumes, backdrop, spacing) + f"<table>{cells}</table>"
    return f'<div style="display:flex;flex-wrap:wrap;gap:1em;align-items:flex-start">{parts}</div>'
