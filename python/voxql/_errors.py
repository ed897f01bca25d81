"""The exceptions and the warnings."""

import inspect
import warnings
from collections.abc import Iterable


class Error(Exception):
    """A fault in what voxql was given, or in the machine.

    `str(error)` has the place, the cause and the source line. `cause` is the cause alone. `file`, `line` and `column`
    are None where they do not apply; lines and columns count from 1.
    """

    def __init__(self, message: str, cause: str = "", file: str = "", line: int = 0, column: int = 0) -> None:
        super().__init__(message)
        self.cause: str = cause or message
        self.file: str | None = file or None
        self.line: int | None = line or None
        self.column: int | None = column or None


class Cancelled(Error):
    """A progress function returned False."""


class VoxqlWarning(UserWarning):
    """The category of each warning that a run or a check gives."""


def warn_caller(messages: Iterable[str]) -> None:
    """Raises each as a warning, at the nearest line outside this package."""
    level, frame = 1, inspect.currentframe()
    while frame and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    for message in messages:
        warnings.warn(message, VoxqlWarning, stacklevel=level)
