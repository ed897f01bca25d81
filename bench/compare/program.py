"""Runs the voxql program."""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Program:
    path: Path
    device: str
    folder: Path

    def run(self, text: str, *options: str) -> Any:
        """The report of a specification. A failure ends the benchmark."""
        specification = self.folder / "workload.imgql"
        specification.write_text(text)
        command = [str(self.path), str(specification), "--device", self.device, "--report", "-", *options]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            raise SystemExit(f"{self.path} failed:\n{done.stderr or done.stdout}")
        return json.loads(done.stdout)
