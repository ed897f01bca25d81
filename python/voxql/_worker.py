"""What runs on a Dask worker: its session, its share of the machine's GPUs, and one case."""

import fcntl
import itertools
import os
import tempfile
import threading
import weakref
from dataclasses import dataclass
from typing import IO, Any

import distributed

from . import _core
from ._devices import devices
from ._session import Session


@dataclass(frozen=True)
class Job:
    """What is to be done with every case, as plain data."""

    text: bytes
    path: bytes
    imports: dict[bytes, bytes]
    settings: dict[bytes, bytes]
    lets: dict[bytes, bytes]
    spacing: tuple[float, ...]
    sweeps: list[tuple[bytes, list[bytes]]]
    keep: list[bytes]
    out: bytes
    device: str
    memory_limit: int

    def compiled(self) -> _core.Job:
        specification = _core.Specification(self.text, self.path)
        parameters = (self.settings, self.lets, self.spacing, self.sweeps, self.keep)
        return _core.Job(specification, self.imports, *parameters, self.out)

    def run(self, case: "_core._Case") -> bytes:
        with _lock:
            state = _states.setdefault(distributed.get_worker(), WorkerState())
            session = state.session(self.device, self.memory_limit)
        # With no turn taken here, a worker's threads read and write files while one of them has the device.
        return self.compiled().run_case(session._open_engine(), case)


class WorkerState:
    """One worker's session, and its number among the workers of its machine."""

    def __init__(self) -> None:
        self._session: Session | None = None
        self._choice: tuple[str, int] | None = None
        self._number: int | None = None
        self._claim: IO[bytes] | None = None

    def session(self, device: str, memory_limit: int) -> Session:
        if self._session is None or self._choice != (device, memory_limit):
            self._session = None
            # No case shares a result with the next, so a cache would only fill a GPU that others may be using.
            self._session = Session(self.share(device), memory_limit=memory_limit or None, cache_results=False)
            self._choice = (device, memory_limit)
        return self._session

    def share(self, device: str) -> str | int:
        """The device for this worker. Where any GPU will do, workers take them in turn."""
        gpus = [one.index for one in devices() if one.type == "gpu" and not one.unusable]
        if device not in ("auto", "gpu") or len(gpus) < 2:
            return device
        if self._number is None:
            self._number = self._claim_number()
        return gpus[self._number % len(gpus)]

    def _claim_number(self) -> int:
        """The lowest that is free. Workers come and go at any time, and a lock on a file ends with its process."""
        for number in itertools.count():
            path = os.path.join(tempfile.gettempdir(), f"voxql-{os.getuid()}-worker-{number}.lock")
            try:
                self._claim = os.fdopen(os.open(path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o600), "rb")
                fcntl.flock(self._claim, fcntl.LOCK_EX | fcntl.LOCK_NB)
                return number
            except BlockingIOError:
                continue
            except OSError:
                break
        return os.getpid()


_lock = threading.Lock()
# A cluster without processes has several workers in one.
_states: weakref.WeakKeyDictionary[Any, WorkerState] = weakref.WeakKeyDictionary()
