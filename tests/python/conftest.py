"""The tests import the package that was built beside the program, with -DVOXQL_BUILD_PYTHON=ON."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

BUILD = Path(os.environ.get("VOXQL", Path(__file__).parents[2] / "build" / "voxql")).absolute().parent
sys.path.insert(0, str(BUILD / "python"))


@pytest.fixture(scope="session")
def session():
    import voxql

    with voxql.Session() as shared:
        yield shared


@pytest.fixture
def program(voxql):
    """The command, by a name that does not hide the package."""
    return voxql


@pytest.fixture
def scan():
    return np.random.default_rng(1).integers(0, 100, (5, 7, 35), np.int16)


@pytest.fixture
def python(tmp_path):
    """python(ARGUMENT...) starts an interpreter that can import the package."""
    started = []

    def start(*arguments):
        environment = os.environ | {"PYTHONPATH": str(BUILD / "python")}
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        started.append(
            subprocess.Popen([sys.executable, *arguments], cwd=tmp_path, env=environment, text=True, **pipes)
        )
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.communicate()
