"""The machine's OpenCL devices."""

import os
from dataclasses import dataclass

from . import _core
from ._errors import Error

_driver_process: int | None = None


@dataclass(frozen=True)
class Device:
    """An OpenCL device. `type` is "gpu", "cpu" or "other", and `unusable` is empty or says why voxql cannot use it."""

    index: int
    name: str
    type: str
    platform: str
    driver: str
    memory_bytes: int
    unusable: str
    notes: tuple[str, ...] = ()
    """What it lacks, and what follows from that."""


def claim_driver() -> None:
    """Comes before each use of OpenCL, which would wait for ever in a forked process for the driver's threads."""
    global _driver_process
    if _driver_process not in (None, os.getpid()):
        raise Error(
            "OpenCL does not work in a process that was forked after it had started; "
            'start processes with multiprocessing.get_context("spawn")'
        )
    _driver_process = os.getpid()


def devices() -> list[Device]:
    """Every OpenCL device, usable or not. Raises Error, saying what to install, if there is none."""
    claim_driver()
    return [Device(*fields) for fields in _core.devices()]
