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

    def command(self, text: str, *arguments: str) -> list[str]:
        specification = self.folder / "workload.imgql"
        specification.write_text(text)
        return [str(self.path), *arguments, "--device", self.device, str(specification)]

    def run(self, text: str, *options: str) -> Any:
        """The report of a specification. A failure ends the benchmark."""
        command = self.command(text, "--report", "-", *options)
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            raise SystemExit(f"{self.path} failed:\n{done.stderr or done.stdout}")
        return json.loads(done.stdout)
