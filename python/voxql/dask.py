"""Cohorts on a Dask cluster. It needs the extra `voxql[dask]`."""

import contextlib
import dataclasses
import os
import time
from collections.abc import Iterable, Mapping, MutableMapping
from pathlib import Path
from typing import Any

try:
    import distributed
    import pandas
except ImportError as missing:
    raise ImportError(f"voxql.dask needs {missing.name}: pip install 'dask[distributed]' pandas") from missing

from . import _arguments, _core
from ._arguments import FilePath, Parameter, Parameters, Spacing, encoded, parameter_text, text_map
from ._case_tables import case_table, frame_table
from ._errors import Error, warn_caller
from ._result import by_label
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
    keep: str | Iterable[str] = (),
    worker_timeout: float | None = 30,
    tables: MutableMapping[str, pandas.DataFrame] | None = None,
) -> pandas.DataFrame:
    """Runs a specification on every case, at every point of a sweep, and returns the table of `voxql batch`.

    `spec` is a file or ImgQL text. `cases` is a folder or a CSV file, as for `--cases`; a DataFrame or mappings, with a
    row of settings for each case; or the cases' own paths. `sweep` maps names to their values, or to "FROM:TO:STEP".
    Saves go under `out`, and are not written without it. A broken case gets its row and its cause. A fault that no case
    can escape raises Error. `attrs["warnings"]` of the table has the warnings, by case. `keep` names columns of
    the cases to copy into the table. After `worker_timeout` seconds with no worker, and none to come, Error is raised.
    A printed table's cell is its number of rows. Its rows over all cases are put into `tables` under its label, and
    are written under `out`.
    """
    job = Job(
        *_source(spec),
        {},
        text_map(settings),
        text_map(lets),
        _arguments.spacing_steps(spacing),
        [_sweep(name, values) for name, values in (sweep or {}).items()],
        [encoded(title) for title in _arguments.names(keep)],
        b"" if out is None else _absolute(out),
        str(device),
        _arguments.byte_count(memory_limit),
    )
    found, imports, common_warnings = _gather(job.compiled(), cases)
    warn_caller(common_warnings)
    job = dataclasses.replace(job, imports=text_map(imports))
    parts = _split_grid(job, -(-len(client.nthreads()) // len(found)))
    results = _compute(client, parts, [_as_bytes(case) for case in found], _WorkerWatch(client, worker_timeout))
    columns, rows, warnings, printed = job.compiled().table(results, tables is not None)
    if tables is not None:
        tables.update(by_label([(label, _frame(cells, titles)) for label, titles, cells in printed]))

    table = _frame(rows, columns)
    for column in columns[1 : 1 + len(job.keep)]:
        table[column] = _typed(table[column])
    for column in table.columns[table.isna().all()]:
        table[column] = pandas.Series(float("nan"), table.index, object if column == "error" else float)
    table.attrs["warnings"] = {"": common_warnings} if common_warnings else {}
    for name, warning in dict.fromkeys(warnings):
        table.attrs["warnings"].setdefault(name, []).append(warning)
    warn_caller(dict.fromkeys(warning for _, warning in warnings))
    return table


def _frame(rows: list[list[Any]], columns: list[str]) -> pandas.DataFrame:
    # Arrow's strings, which pandas may choose, refuse a name that is not UTF-8.
    try:
        return pandas.DataFrame(rows, columns=columns)
    except UnicodeEncodeError:
        return pandas.DataFrame(rows, columns=pandas.Index(columns, dtype=object), dtype=object)


def _typed(texts: "pandas.Series[Any]") -> "pandas.Series[Any]":
    """A kept column as numbers, unless it has words, or names such as 007."""
    cells = texts.mask(texts == "")
    with contextlib.suppress(ValueError):
        if not texts.str.match(r"0\d").any():
            return pandas.to_numeric(cells)
    return cells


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


def _gather(job: _core.Job, cases: Any) -> "_core._Cohort":
    if isinstance(cases, str | os.PathLike):
        return job.find_cases(_absolute(cases))
    if isinstance(cases, Mapping):
        raise TypeError("cases must be a path, a DataFrame or a list, with one mapping or path for each case")
    return job.given_cases([frame_table(cases)] if isinstance(cases, pandas.DataFrame) else [*map(case_table, cases)])


def _as_bytes(case: "_core._FoundCase") -> "_core._Case":
    name, folder, settings, kept, base, fault = case
    return encoded(name), encoded(folder), text_map(settings), [*map(encoded, kept)], encoded(base), encoded(fault)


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


class _WorkerWatch:
    """Tells when a cluster has no worker. Dask itself would wait for ever."""

    def __init__(self, client: distributed.Client, timeout: float | None) -> None:
        self._client, self._timeout = client, timeout
        self._seen_at = self._asked_at = time.monotonic()
        self._had_workers = bool(client.nthreads())
        self._warned = False

    def look(self) -> None:
        now = time.monotonic()
        if now - self._asked_at < 1:
            return
        self._asked_at = now
        if self._client.nthreads():
            self._seen_at, self._had_workers, self._warned = now, True, False
        elif not self._warned:
            self._warned = True
            warn_caller(["the Dask cluster has no worker; waiting for one"])
        elif self._timeout is not None and now - self._seen_at > self._timeout and not self._expects_workers():
            raise Error(f"the Dask cluster has had no worker for {self._timeout:g} s; worker_timeout=None waits longer")

    def _expects_workers(self) -> bool:
        """An adaptive cluster starts more, and the first ones may wait long in a queue."""
        cluster = self._client.cluster
        is_adaptive = getattr(getattr(cluster, "_adaptive", None), "periodic_callback", None) is not None
        return is_adaptive or (not self._had_workers and bool(getattr(cluster, "plan", True)))


def _compute(
    client: distributed.Client, parts: list[Job], cases: list["_core._Case"], watch: _WorkerWatch
) -> list[list[bytes]]:
    """The serialised result of each part of each case."""
    places: dict[distributed.Future, tuple[int, int]] = {}
    results = [[b""] * len(parts) for _ in cases]
    given_up: set[distributed.Future] = set()
    try:
        for part, job in enumerate(parts):
            futures = client.map(job.run, cases, key="voxql", pure=False)
            places |= {future: (case, part) for case, future in enumerate(futures)}
        finished = distributed.as_completed(list(places), loop=client.loop)
        while places:
            watch.look()
            if not finished.has_ready():
                time.sleep(0.01)
                continue
            future = next(finished)
            case, part = places[future]
            try:
                results[case][part] = future.result(timeout=10)
                del places[future]
            except distributed.TimeoutError:
                # The result was lost with its worker.
                finished.add(future)
            except distributed.KilledWorker:
                if future in given_up:
                    raise
                # A case that Dask has given up on gets a row, as any broken one does.
                cause = b"every worker that took this case died, perhaps for lack of memory"
                row = client.submit(parts[part].run, (*cases[case][:5], cause), pure=False)
                places[row] = places.pop(future)
                given_up.add(row)
                finished.add(row)
    finally:
        if places:
            client.cancel(list(places))
    return results
