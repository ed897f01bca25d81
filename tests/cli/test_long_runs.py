"""A run that would take hours says how far it is, and Ctrl-C ends it."""

import os
import pty
import re
import signal

import numpy as np
import pytest

LONG = 'load m = "cases/slow.nii" print "top" max(median(intensity(m), 50))'


@pytest.mark.parametrize(
    ("arguments", "name", "terminal"),
    [
        (["spec.imgql"], "spec.imgql", True),
        (["batch", "spec.imgql", "--cases", "cases", "--out", "out"], "slow", False),
    ],
)
def test_progress_is_shown_until_ctrl_c(voxql, write_nifti, arguments, name, terminal):
    write_nifti(voxql.folder / "cases/slow.nii", np.random.default_rng(1).integers(0, 30000, (200, 200, 200), "i2"))
    voxql.write(LONG)
    ours, theirs = pty.openpty() if terminal else os.pipe()
    with voxql.start(*arguments, "--device", "cpu", stderr=theirs, env={"TERM": "xterm"}) as process:
        os.close(theirs)
        try:
            shown = os.read(ours, 1000).decode()
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == -signal.SIGINT
        finally:
            process.kill()
            os.close(ours)
    assert re.search(rf"{name}: \d+\.\d% after [\d:]+, about [\d:]+ left", shown)
    assert ("\033" in shown) == terminal
