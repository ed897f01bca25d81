"""The compiled module. Text goes in as bytes, and comes out as str."""

from collections.abc import Callable, Sequence
from typing import Any, NoReturn, TypeAlias

from numpy.typing import NDArray

_Value: TypeAlias = float | bool | str | list[float]
_Pairs: TypeAlias = list[tuple[str, str]]
_TextMap: TypeAlias = dict[bytes, bytes]
_Device: TypeAlias = tuple[int, str, str, str, str, int, str]
# Name, folder, settings, kept cells, base and fault.
_FoundCase: TypeAlias = tuple[str, str, dict[str, str], list[str], str, str]
_Case: TypeAlias = tuple[bytes, bytes, _TextMap, list[bytes], bytes, bytes]
# Cases, the text of each import, and warnings.
_Cohort: TypeAlias = tuple[list[_FoundCase], dict[str, str], list[str]]
# Titles, the number of rows, and the cell at a row and a column.
_Table: TypeAlias = tuple[list[bytes], int, Callable[[int, int], bytes]]

class Image:
    """Reads `voxels` in place, which must be contiguous, aligned and of the size and type given."""

    def __init__(
        self,
        voxels: NDArray[Any],
        type: int,
        channels: int,
        dimension: int,
        size: Sequence[int],
        spacing: Sequence[float],
        origin: Sequence[float],
        direction: Sequence[float],
        /,
    ) -> None: ...
    def __buffer__(self, flags: int, /) -> memoryview: ...
    def describe(self) -> tuple[int, int, bool, int, list[int], list[float]]:
        """Type, channels, whether it is a mask, dimension, size and spacing."""

class ImageHandle: ...

class Specification:
    def __init__(self, text: bytes, path: bytes, /) -> None: ...
    @staticmethod
    def from_file(path: bytes, /) -> Specification: ...
    def text(self) -> bytes: ...

class RunOptions:
    """Does not keep the voxels of `images` alive, and serves one run."""

    def __init__(
        self,
        images: dict[bytes, Image | ImageHandle],
        want: list[bytes],
        settings: _TextMap,
        lets: _TextMap,
        spacing: Sequence[float],
        save_folder: bytes,
        optimize: bool,
        /,
    ) -> None: ...

class Session:
    def __init__(self, device: bytes, memory_limit: int, cache_results: bool, profile: bool, /) -> None: ...
    def run(
        self, specification: Specification, options: RunOptions, progress: Callable[[int, int], bool] | None, /
    ) -> tuple[list[tuple[str, _Value]], dict[str, Image], _Pairs, list[str], str]:
        """Prints, images, the inputs' names and paths, warnings, and the report as JSON."""

    def upload(self, image: Image, /) -> ImageHandle: ...
    def device(self) -> _Device: ...
    def device_bytes(self) -> int: ...
    def clear_cache(self) -> None: ...

class Job:
    def __init__(
        self,
        specification: Specification,
        imports: _TextMap,
        settings: _TextMap,
        lets: _TextMap,
        spacing: Sequence[float],
        sweeps: list[tuple[bytes, list[bytes]]],
        keep: list[bytes],
        out: bytes,
        /,
    ) -> None: ...
    def find_cases(self, source: bytes, /) -> _Cohort: ...
    def given_cases(self, tables: list[_Table], /) -> _Cohort: ...
    def point_folders(self) -> list[str]: ...
    def run_case(self, session: Session, case: _Case, /) -> bytes: ...
    def table(self, parts_of_cases: list[list[bytes]], /) -> tuple[list[str], list[list[_Value | None]], _Pairs]:
        """Columns, rows, and each warning with its case."""

def check(
    specification: Specification, options: RunOptions, /
) -> tuple[_Pairs, list[str], list[str], list[str], list[str]]:
    """Loads, prints, saves, imports and warnings."""

def devices() -> list[_Device]: ...
def encode_png(rgb: NDArray[Any], /) -> bytes:
    """Of contiguous bytes, indexed [y, x, channel]."""

def parse_sweep(text: bytes, /) -> tuple[str, list[str]]: ...
def read_image(path: bytes, /) -> Image: ...
def run_program(arguments: list[bytes], /) -> NoReturn: ...
def version() -> str: ...
