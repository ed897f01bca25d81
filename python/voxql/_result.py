"""What a run gives."""

import json
from functools import cached_property
from typing import Any

from ._arrays import Volume
from ._notebook import Backdrop, result_html


class Result:
    """The values, the images and the report of one run. It outlives its session, and can be pickled.

    `prints` maps each label to a float, a bool, a str or a list of floats, in source order; a label that repeats gets
    the suffix ".2", ".3" and so on. `images` has what was wanted, of the kind and shape of the input.
    """

    def __init__(
        self,
        prints: list[tuple[str, Any]],
        images: dict[str, Any],
        warnings: list[str],
        report: str,
        volumes: dict[str, Volume],
        backdrop: Backdrop,
    ) -> None:
        self.prints: dict[str, Any] = _by_label(prints)
        self.images: dict[str, Any] = images
        self.warnings: list[str] = warnings
        self._report_json = report
        self._volumes = volumes
        self._backdrop = backdrop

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
        return self.__dict__ | {"_volumes": {}, "_backdrop": Backdrop()}

    def _repr_html_(self) -> str:
        inputs = self.report["inputs"]
        spacing = [float(step) for step in inputs[0]["spacing"]] if inputs else []
        return result_html(self.prints, self.warnings, self._volumes, self._backdrop, spacing)


def _by_label(prints: list[tuple[str, Any]]) -> dict[str, Any]:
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
