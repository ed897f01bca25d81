"""What a run gives."""

import json
from functools import cached_property
from typing import Any

from ._notebook import Figure, result_html


class Result:
    """The values, the images and the report of one run. It outlives its session, and can be pickled.

    `prints` maps each label to a float, a bool, a str, a list, or a dict for a row, in source order; a label that
    repeats gets the suffix ".2", ".3" and so on. A table is a list of dicts. `images` has what was wanted, each on its
    own grid, in the kind of the inputs.
    """

    def __init__(
        self,
        prints: list[tuple[str, Any]],
        images: dict[str, Any],
        warnings: list[str],
        report: str,
        figure: Figure | None,
    ) -> None:
        self.prints: dict[str, Any] = by_label(prints)
        self.images: dict[str, Any] = images
        self.warnings: list[str] = warnings
        self._report_json = report
        self._figure = figure

    @cached_property
    def report(self) -> dict[str, Any]:
        """What `--report` writes."""
        report: dict[str, Any] = json.loads(self._report_json)
        return report

    def __repr__(self) -> str:
        warnings = f", warnings={self.warnings}" if self.warnings else ""
        return f"<voxql.Result prints={self.prints}, images={list(self.images)}{warnings}>"

    def __getstate__(self) -> dict[str, Any]:
        # The slice for a notebook would take the input along, and every image twice.
        return self.__dict__ | {"_figure": None}

    def _repr_html_(self) -> str:
        figure = "" if self._figure is None else self._figure.html(self.report["inputs"])
        return result_html(self.prints, self.warnings, figure)


def by_label(prints: list[tuple[str, Any]]) -> dict[str, Any]:
    labels = {label for label, _ in prints}
    suffixes: dict[str, int] = {}
    values: dict[str, Any] = {}
    for label, value in prints:
        key = label
        while key in values or (key != label and key in labels):
            suffixes[label] = suffixes.get(label, 1) + 1
            key = f"{label}.{suffixes[label]}"
        values[key] = value
    return values
