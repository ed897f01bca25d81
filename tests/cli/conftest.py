import json

import jsonschema
import numpy as np
import pytest


@pytest.fixture
def scan(tmp_path, write_nifti):
    """Writes scan.nii, 7x5x3 with the values 0 to 104, and returns the lines that load it as `u`."""
    write_nifti(tmp_path / "scan.nii", np.arange(105, dtype="i2").reshape(3, 5, 7), (0.5, 1, 2))
    return 'load scan = "scan.nii"\nlet u = intensity(scan)\n'


@pytest.fixture(scope="session")
def valid(root):
    """Checks a report against the documented schema, and returns it."""
    schema = json.loads((root / "docs" / "report.schema.json").read_text())
    jsonschema.Draft202012Validator.check_schema(schema)
    validator = jsonschema.Draft202012Validator(schema)

    def check(report):
        validator.validate(report)
        return report

    return check


@pytest.fixture
def refused(voxql, valid):
    """Runs a command that must fail, in each output format. Returns the report's error."""

    def run(*arguments, **options):
        plain = voxql(*arguments, status=1, **options)
        assert plain.stdout
        assert all(line[14:22] == " [fail] " for line in plain.stdout.splitlines())
        legacy = voxql.json("--json", *arguments, status=1, **options)
        assert (legacy["print"], legacy["layers"]) == ([], [])
        assert plain.stderr == f"voxql: {legacy['error']}\n"
        assert "[fail]" in legacy["log"]
        error = valid(voxql.json("--report", "-", *arguments, status=1, **options))["error"]
        assert error["message"] in legacy["error"]
        return error

    return run
