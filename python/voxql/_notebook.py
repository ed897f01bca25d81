"""A result as HTML: its values, and one slice with the masks and label maps drawn over the input."""

import base64
import html
import os
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from . import _core
from ._arrays import Array, Volume, from_engine
from ._binding import Bound, Fit, Input
from ._errors import Error

_COLOURS = [(230, 159, 0), (86, 180, 233), (0, 158, 115), (204, 121, 167), (240, 228, 66), (213, 94, 0)]
_SHOWN_PIXELS = 320
# A notebook file holds all that is shown.
_MOST_PIXELS = 512
_MOST_ROWS = 100
_MOST_TABLE_ROWS = 20
_MOST_CHARACTERS = 300
_OVERLAID = ("mask", "labels")


class Backdrop(NamedTuple):
    """An input of a run: all of it, its middle slice, or the file to read it from when it is shown."""

    volume: Volume | None = None
    middle: Array | None = None
    path: str = ""

    @staticmethod
    def choose(source: Input, bound: Mapping[str, Bound], whole: bool) -> "Backdrop":
        """Only a result with images keeps the `whole` input alive, so that a list of values stays small."""
        if source.path:
            return Backdrop(path=os.path.abspath(source.path))
        if whole:
            return Backdrop(bound[source.name].volume)
        slices = _slices(bound[source.name].volume)
        return Backdrop(middle=_thinned(slices[len(slices) // 2]).copy())

    def slices(self) -> Array | None:
        if self.volume is not None:
            return _slices(self.volume)
        if self.middle is not None:
            return self.middle[None]
        try:
            return _slices(from_engine(_core.read_image(os.fsencode(self.path))))
        except Error:
            return None


class Figure(NamedTuple):
    """The results that lie on one grid, an input that has its voxels in the same order, and the names of the rest."""

    volumes: dict[str, Volume]
    backdrop: Backdrop
    grid_owner: int
    elsewhere: list[str]

    @staticmethod
    def choose(
        results: Mapping[str, Volume], grids: Mapping[str, int], inputs: list[Input], bound: Mapping[str, Bound]
    ) -> "Figure | None":
        if not inputs:
            return None
        names = sorted(results, key=lambda name: results[name].kind not in _OVERLAID)
        grid = grids[names[0]] if names else inputs[0].grid_owner
        source = next(one for one in inputs if one.grid_owner == grid and one.fit != Fit.REORDERED)
        volumes = {name: volume for name, volume in results.items() if grids[name] == grid}
        elsewhere = [name for name in results if name not in volumes]
        return Figure(volumes, Backdrop.choose(source, bound, whole=bool(results)), grid, elsewhere)

    def html(self, inputs: list[dict[str, Any]]) -> str:
        """`inputs` are the report's."""
        stacks = {name: _slices(volume) for name, volume in self.volumes.items()}
        layers = {name: stacks[name][..., 0] for name, volume in self.volumes.items() if volume.kind in _OVERLAID}
        shown = next((name for name in stacks if name not in layers), None)
        ground = self.backdrop.slices() if shown is None else stacks[shown]
        first = next(iter(layers.values()), None)
        if first is not None and (ground is None or ground.shape[:3] != first.shape):
            ground = np.broadcast_to(np.uint8(0), (*first.shape, 1))
        if ground is None:
            return ""

        areas = (np.count_nonzero(layer, axis=(1, 2)) for layer in layers.values())
        z = next((int(area.argmax()) for area in areas if area.any()), len(ground) // 2)
        picture = _shades(_thinned(ground[z]))
        caption = [f"z = {z}"] * (len(ground) > 1) + ([] if shown is None else [self._title(shown)])
        for number, (name, layer) in enumerate(layers.items()):
            plane, colour = _thinned(layer[z]), _COLOURS[number % len(_COLOURS)]
            is_mask = self.volumes[name].kind == "mask"
            _draw(picture, plane, np.broadcast_to(colour, picture.shape) if is_mask else _label_colours(plane))
            caption.append(f'<span style="color:rgb{colour}">■</span> ' * is_mask + self._title(name))
        if self.elsewhere:
            caption.append(_text(f"on another grid: {', '.join(self.elsewhere)}"))
        return _figure_html(picture, inputs[self.grid_owner]["spacing"][:2], caption)

    def _title(self, name: str) -> str:
        volume = self.volumes[name]
        return _text(f"{name}, frame 0 of {len(volume.voxels)}" if volume.is_series else name)


def _slices(volume: Volume) -> Array:
    """The first frame, indexed [z, y, x, channel] on the engine's grid; of channels that are no colours, the first."""
    voxels: Array = volume.voxels[0] if volume.has_colours else volume.voxels[0, ..., :1]
    return voxels.reshape(*(1, *volume.extent)[-3:], -1)


def _thinned(plane: Array) -> Array:
    step = -(-max(plane.shape[:2]) // _MOST_PIXELS)
    return plane[::step, ::step]


def _text(value: object) -> str:
    if isinstance(value, list):
        value = value[:_MOST_CHARACTERS]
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


def _label_colours(labels: Array) -> Array:
    """As labelColour of the pages' viewer."""
    hue = (labels.astype(np.uint32) * np.uint32(0x9E3779B9) / 2**32)[..., None]
    place = (np.array([5, 3, 1]) + 6 * hue) % 6
    lowest = 20.0 + 40 * (labels[..., None] % 3)
    colours: Array = 255 - (255 - lowest) * np.minimum(place, 4 - place).clip(0, 1)
    return colours


def _draw(picture: Array, labels: Array, colours: Array) -> None:
    around, inside = np.pad(labels, 1), labels != 0
    sides = (around[:-2, 1:-1], around[2:, 1:-1], around[1:-1, :-2], around[1:-1, 2:])
    inner = inside & np.all([side == labels for side in sides], axis=0)
    picture[inner] = 0.7 * picture[inner] + 0.3 * colours[inner]
    picture[inside & ~inner] = colours[inside & ~inner]


def _figure_html(picture: Array, spacing: list[float], caption: list[str]) -> str:
    extent = np.multiply(picture.shape[1::-1], spacing)
    width, height = np.maximum(extent * _SHOWN_PIXELS / extent.max(), 1).round().astype(int)
    png = _core.encode_png(np.ascontiguousarray(picture.round(), np.uint8))
    return (
        f'<figure style="margin:0"><img alt="A slice" src="data:image/png;base64,'
        f'{base64.b64encode(png).decode()}" style="width:{width}px;height:{height}px;'
        f'image-rendering:pixelated"><figcaption>{" &emsp;".join(caption)}</figcaption></figure>'
    )


def _value_html(value: object) -> str:
    rows = [value] if isinstance(value, dict) else value
    if not (isinstance(rows, list) and rows and isinstance(rows[0], dict)):
        return _text(value)
    lines = ["".join(f"<th>{_text(label)}</th>" for label in rows[0])]
    lines += ["".join(f"<td>{_text(cell)}</td>" for cell in row.values()) for row in rows[:_MOST_TABLE_ROWS]]
    rest = f"… {len(rows) - _MOST_TABLE_ROWS} more" if len(rows) > _MOST_TABLE_ROWS else ""
    return f"<table><tr>{'</tr><tr>'.join(lines)}</tr></table>{rest}"


def result_html(prints: Mapping[str, object], warnings: list[str], figure: str) -> str:
    rows = [*(("warning", warning) for warning in warnings), *prints.items()]
    if len(rows) > _MOST_ROWS:
        rows[_MOST_ROWS:] = [("…", f"{len(rows) - _MOST_ROWS} more")]
    cells = "".join(f"<tr><th>{_text(label)}</th><td>{_value_html(value)}</td></tr>" for label, value in rows)
    parts = figure + f"<table>{cells}</table>"
    return f'<div style="display:flex;flex-wrap:wrap;gap:1em;align-items:flex-start">{parts}</div>'
