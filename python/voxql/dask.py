"""Cohorts on a Dask cluster. It needs the extra `voxql[dask]`."""

import dataclasses
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

try:
    import distributed
    import pandas
except ImportError as missing:
    raise ImportError(f"voxql.dask needs {missing.name}: pip install 'dask[distributed]' pandas") from missing

from . import _arguments, _core
from ._arguments import FilePath, Parameter, Parameters, Spacing, encoded, parameter_text, text_map
from ._errors import warn_caller
from ._worker import Job

__all__ = ["run_cohort"]


def run_cohort(
    client: distributed.Client,
    spec: FilePath,
    cases: FilePath | Iterable[FilePath | Parameters] | pandas.DataFrame,
    *,
    out: FilePath | None = None,
    sweep: Mapping[str, str | Iterable[Parameter]] | None = None,
    settings: Parameters | None = None,
    lets: Parameters | None = None,
    spacing: Spacing | None = None,
    device: str | int = "auto",
    memory_limit: int | str | None = None,
) -> pandas.DataFrame:
    """Runs a specification on every case, at every point of a sweep, and returns the table of `voxql batch`.

    `spec` is a file or ImgQL text. `cases` is a folder or a CSV file, as for `--cases`; a DataFrame or mappings, with a
    row of settings for each case; or the cases' own paths. `sweep` maps names to their values, or to "FROM:TO:STEP".
    Saves go under `out`, and are not written without it. A broken case gets its row and its cause. A fault that no case
    can escape raises Error. `attrs["warnings"]` of the table has the warnings, by case.
    """
    job = Job(
        *_source(spec),
        text_map(settings),
        text_map(lets),
        _arguments.spacing_steps(spacing),
        [_sweep(name, values) for name, values in (sweep or {}).items()],
        b"" if out is None else _absolute(out),
        str(device),
        _arguments.byte_count(memory_limit),
    )
    found = _find_cases(job.compiled(), cases)
    parts = _split_grid(job, -(-len(client.nthreads()) // len(found)))
    columns, rows, warnings = job.compiled().table(_compute(client, parts, found))

    # Arrow's strings, which pandas may choose, refuse a name that is not UTF-8.
    try:
        table = pandas.DataFrame(rows, columns=columns)
    except UnicodeEncodeError:
        table = pandas.DataFrame(rows, columns=pandas.Index(columns, dtype=object), dtype=object)
    for column in table.columns[table.isna().all()]:
        table[column] = pandas.Series(float("nan"), table.index, object if column == "error" else float)
    table.attrs["warnings"] = {}
    for name, warning in dict.fromkeys(warnings):
        table.attrs["warnings"].setdefault(name, []).append(warning)
    warn_caller(dict.fromkeys(warning for _, warning in warnings))
    return table


def _absolute(path: FilePath) -> bytes:
    """Workers have working directories of their own."""
    return _arguments.path_bytes(Path(path).absolute())


def _source(spec: FilePath) -> tuple[bytes, bytes]:
    # Every load, print and save has a string, so text without one is a file's name.
    if isinstance(spec, str) and '"' in spec:
        return encoded(spec), b""
    return _core.Specification.from_file(_absolute(spec)).text(), _absolute(spec)


def _sweep(name: str, values: str | Iterable[Parameter]) -> tuple[bytes, list[bytes]]:
    if isinstance(values, str):
        values = _core.parse_sweep(encoded(f"{name}={values}"))[1]
    return encoded(name), [parameter_text(name, value) for value in values]


def _find_cases(job: _core.Job, cases: Any) -> list["_core._Case"]:
    if isinstance(cases, str | os.PathLike):
        found = job.find_cases(_absolute(cases))
    elif isinstance(cases, Mapping):
        raise TypeError("cases must be a path, a DataFrame or a list, with one mapping or path for each case")
    else:
        rows = cases.to_dict("records") if isinstance(cases, pandas.DataFrame) else cases
        found = job.given_cases([_given_case(row) for row in rows])
    return [
        (encoded(name), encoded(folder), text_map(settings), encoded(base), encoded(fault))
        for name, folder, settings, base, fault in found
    ]


def _given_case(row: FilePath | Parameters) -> tuple[bytes, dict[bytes, bytes]]:
    if isinstance(row, Mapping):
        settings = text_map({key: "" if pandas.isna(value) is True else value for key, value in row.items()})
        return next((value for key, value in settings.items() if key.upper() == b"NAME"), b""), settings
    path = Path(os.path.abspath(row))
    name, folder = (Path(path.name.removesuffix(".gz")).stem, path.parent) if path.is_file() else (path.name, path)
    return encoded(name), text_map({"FILE": path, "INPUTDIR": folder})


def _split_grid(job: Job, count: int) -> list[Job]:
    """Jobs for consecutive parts of the grid, about `count` of them, so that a few cases keep every worker busy."""
    parts = [job]
    for axis, (name, values) in enumerate(job.sweeps):
        pieces = min(len(values), -(-count // len(parts)))
        if pieces < 2 and len(parts) >= count:
            break
        shares = [
            values[len(values) * piece // pieces : len(values) * (piece + 1) // pieces] for piece in range(pieces)
        ]
        parts = [
            dataclasses.replace(part, sweeps=[*part.sweeps[:axis], (name, share), *part.sweeps[axis + 1 :]])
            for part in parts
            for share in shares
        ]
    # Points whose folders would clash are told apart only within one grid.
    folders = [folder for part in parts for folder in part.compiled().point_folders()]
    return parts if folders == job.compiled().point_folders() else [job]


def _compute(client: distributed.Client, parts: list[Job], cases: list["_core._Case"]) -> list[list[bytes]]:
    """The serialised result of each part of each case."""
    places: dict[distributed.Future, tuple[int, int]] = {}
    results = [[b""] * len(parts) for _ in cases]
    try:
        for part, job in enumerate(parts):
            futures = client.map(job.run, cases, key="voxql", pure=False)
            places |= {future: (case, part) for case, future in enumerate(futures)}
        for batch in distributed.as_completed(list(places), loop=client.loop).batches():
            try:
                lines = client.gather(batch)
            except distributed.KilledWorker:
                lines = [
                    _settle(client, future, parts[places[future][1]], cases[places[future][0]]) for future in batch
                ]
            for future, line in zip(batch, lines, strict=True):
                case, part = places.pop(future)
                results[case][part] = line
    finally:
        if places:
            client.cancel(list(places))
    return results


def _settle(client: distributed.Client, future: distributed.Future, job: Job, case: "_core._Case") -> Any:
    """A case that Dask has given up on gets a row, as any broken one does."""
    try:
        return future.result()
    except distributed.KilledWorker:
        fault = b"every worker that took this case died, perhaps for lack of memory"
        return client.submit(job.run, (*case[:4], fault), pure=False).result()
