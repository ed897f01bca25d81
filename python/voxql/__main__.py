"""`python -m voxql` is the `voxql` command."""

import os
import signal
import sys

from . import _core

if __name__ == "__main__":
    # Python's handler only sets a flag, which the program would never look at.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    _core.run_program([b"voxql", *map(os.fsencode, sys.argv[1:])])
