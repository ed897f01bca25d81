"""The log lines, --json, --report, --profile and --trace."""

import json
import re
import subprocess

import jsonschema
import numpy as np
import pytest

# An expression, then its value in a log line, in --json and in --report.
VALUES = [
    ("12345", "12345.0", "12345", 12345),
    ("6 ./. 7", "0.8571428571", "0.8571428571428571", 6 / 7),
    ("-0.25", "-0.25", "-0.25", -0.25),
    ("0", "0.0", "0", 0),
    ("1.00000000001", "1.0", "1.00000000001", 1.00000000001),
    ("9999999999", "9999999999.0", "9999999999", 9999999999),
    ("12345678901", "1.23456789e+10", "12345678901", 12345678901),
    ("1e-7", "1e-07", "1e-07", 1e-7),
    ("1e300", "1e+300", "1e+300", 1e300),
    ("0 ./. 0", "nan", "NaN", "nan"),
    ("1 ./. 0", "infinity", "Infinity", "inf"),
    ("-1 ./. 0", "-infinity", "-Infinity", "-inf"),
    ("1 .<. 2", "true", "True", True),
    ("false", "false", "False", False),
    ('"a {b} \\n"', '"a {b} \\n"', "a {b} \\n", "a {b} \\n"),
    ("histogram(u, tt, 0, 200, 2)", "[100.0, 5.0]", "[100, 5]", [100, 5]),
]
PRINTS = "".join(f'print "v" {row[0]}\n' for row in VALUES)
TYPES = ["number"] * 12 + ["bool", "bool", "string", "list"]
COUNT = 'print "n" volume(u >. 4)\n'


def test_scripts_cut_the_printed_lines(voxql, scan):
    log = voxql(voxql.write(scan + PRINTS + 'save "m.nii" u >. 4')).stdout
    assert all(re.match(r"\[[ \d]{9}\dms\] \[(user|info|warn)\] ", line) for line in log.splitlines())
    cut = subprocess.check_output(r"grep '\[user\]' | cut -b 23-", shell=True, input=log, text=True)
    assert cut.splitlines() == [f"v={row[1]}" for row in VALUES]


def test_a_print_stays_on_one_line(voxql, scan):
    assert '[user] a\\nb="c\\nd"\n' in voxql(voxql.write(scan + 'print "a\nb" "c\nd"')).stdout


def test_json_is_voxlogicas_object(voxql, scan):
    saves = 'save "out/a.b.nii.gz" u >. 4  save "twice.nrrd" u *. 2  save "copy.mha" scan  save "far.nii" u /. 0'
    printed = voxql.json(voxql.write(scan + PRINTS + saves), "--json")
    assert list(printed) == ["print", "layers", "error", "log"]
    assert printed["print"] == [
        {"name": "v", "vltype": kind, "value": row[2]} for kind, row in zip(TYPES, VALUES, strict=True)
    ]
    assert printed["layers"] == [
        {"name": "a.b", "extension": ".nii.gz", "vltype": "valuation(bool)", "min": 0, "max": 1},
        {"name": "twice", "extension": ".nrrd", "vltype": "valuation(number)", "min": 0, "max": 208},
        {"name": "copy", "extension": ".mha", "vltype": "model", "min": 0, "max": 104},
        {"name": "far", "extension": ".nii", "vltype": "valuation(number)", "min": None, "max": None},
    ]
    assert printed["error"] == ""
    assert "[user] v=12345.0\n" in printed["log"]


def test_report(voxql, scan, valid):
    report = valid(voxql.report(scan + PRINTS + 'save "out/m.nii" u >. 4  save "u.nii" u  save "s.nii" scan'))
    assert (report["status"], report["error"], report["warnings"]) == ("ok", None, [])
    assert report["prints"] == [
        {"label": "v", "type": kind, "value": row[3]} for kind, row in zip(TYPES, VALUES, strict=True)
    ]
    assert report["saves"] == [
        {"path": "out/m.nii", "type": "mask"},
        {"path": "u.nii", "type": "image"},
        {"path": "s.nii", "type": "model"},
    ]
    assert report["inputs"] == [{"name": "scan", "path": "scan.nii", "size": [7, 5, 3], "spacing": [0.5, 1, 2]}]
    assert report["device"]["name"]
    assert report["stats"]["launches"] > 0


@pytest.mark.parametrize(
    "change",
    [{"status": "error"}, {"schema": 2}, {"prints": [{"label": "n", "type": "number", "value": "1"}]}, {"stats": {}}],
)
def test_the_schema_refuses_a_wrong_report(voxql, scan, valid, change):
    report = valid(voxql.report(scan + COUNT))
    with pytest.raises(jsonschema.ValidationError):
        valid(report | change)


@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_a_report_file_goes_beside_the_usual_output(voxql, scan, valid, flags):
    assert "n=100.0" in voxql(voxql.write(scan + COUNT), "--report", "new/folder/r.json", *flags).stdout
    assert valid(json.loads((voxql.folder / "new/folder/r.json").read_text()))["prints"][0]["value"] == 100


def test_warnings_reach_each_format(voxql, write_nifti, valid):
    write_nifti(voxql.folder / "nan.nii", np.array([[np.nan, 1], [2, 3]], "f4"))
    spec = voxql.write('load s = "nan.nii" print "top" max(intensity(s))')
    report = valid(voxql.json(spec, "--report", "-"))
    assert report["inputs"][0]["size"] == [2, 2]
    (warning,) = report["warnings"]
    assert "NaN" in warning
    assert f"[warn] {warning}" in voxql(spec).stdout


@pytest.mark.parametrize("flags", [["--json"], ["--report", "-"]])
def test_json_stays_valid_for_bytes_that_are_not_utf8(voxql, scan, flags):
    spec = voxql.write(scan + 'print "$L" 1  save "$L.nii" u', "caf\udce9.imgql")
    for arguments, status in [([spec, "--set", "L=\udcff\x01"], 0), (["no\udcff.imgql"], 1)]:
        text = voxql(*arguments, *flags, status=status).stdout
        assert "\ufffd" in json.dumps(json.loads(text.encode()), ensure_ascii=False)


def test_profile_and_trace(voxql, scan, valid):
    spec = voxql.write(scan + 'let far = dt(u >. 100)\nprint "d" max(far)')
    log = voxql(spec, "--profile", "--report", "r.json").stdout
    report = valid(json.loads((voxql.folder / "r.json").read_text()))
    launches = report["profile"]
    assert len(launches) == report["stats"]["launches"]
    distance = next(launch for launch in launches if launch["operator"] == "dt")
    assert (distance["file"], distance["line"]) == (spec, 3)
    assert re.search(rf"\[info\] .* {distance['bytes']} +{distance['kernel']} +dt +spec.imgql:3\n", log)

    assert "start ms" not in voxql(spec, "--trace", "t.json").stdout
    events = json.loads((voxql.folder / "t.json").read_text())["traceEvents"]
    assert [event["name"] for event in events] == [launch["kernel"] for launch in launches]
    assert all(event["ph"] == "X" and event["ts"] >= 0 and event["dur"] >= 0 for event in events)


def test_a_profile_leaves_a_report_on_standard_output_alone(voxql, scan):
    done = voxql(voxql.write(scan + COUNT), "--profile", "--report", "-")
    assert json.loads(done.stdout)["profile"]
    assert "start ms" in done.stderr
