"""The exceptions."""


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
