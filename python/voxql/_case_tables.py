"""Cases from Python, as the tables that the engine reads."""

import functools
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas

from . import _core
from ._arguments import FilePath, Parameters, encoded, parameter_text

# What `voxql batch` removes from the ends of a cell.
_BLANKS = " \t\n\r\u00a0\u200b\ufeff"


def frame_table(frame: pandas.DataFrame) -> "_core._Table":
    """The cells of the frame's CSV file. Only a column that is asked for is converted."""
    named_levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
    if named_levels:
        frame = frame.reset_index(named_levels)
    rows = frame.notna().any(axis=1).to_numpy().nonzero()[0]
    texts = functools.cache(lambda column: _cell_texts(frame.iloc[:, column]))
    titles = [encoded(str(title).strip(_BLANKS)) for title in frame.columns]
    return titles, len(rows), lambda row, column: texts(column)[rows[row]]


def _cell_texts(column: "pandas.Series[Any]") -> list[bytes]:
    blank = column.isna()
    # pandas holds whole numbers as floats once a blank is among them.
    if blank.any() and all(pandas.api.types.is_float(value) and value % 1 == 0 for value in column[~blank]):
        texts = [f"{value:.0f}" if not empty else "" for value, empty in zip(column, blank, strict=True)]
    else:
        # Dates and float32 have a shorter text as a column than one by one.
        cells = column.astype(str) if column.dtype.kind in "fM" else column
        texts = [str(value) if not empty else "" for value, empty in zip(cells, blank, strict=True)]
    return [encoded(text.strip(_BLANKS)) for text in texts]


def case_table(case: FilePath | Parameters) -> "_core._Table":
    """A table of one row, since each mapping may have keys of its own."""
    if not isinstance(case, Mapping):
        path = Path(os.path.abspath(case))
        name, folder = (Path(path.name.removesuffix(".gz")).stem, path.parent) if path.is_file() else (path.name, path)
        case = {"NAME": name, "FILE": path, "INPUTDIR": folder}
    items = list(case.items())

    def cell(_row: int, column: int) -> bytes:
        key, value = items[column]
        return b"" if pandas.isna(value) is True else parameter_text(key, value)

    return [encoded(str(key)) for key, _ in items], 1, cell
