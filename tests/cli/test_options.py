"""Each command and option."""

import json
import re

import pytest

COUNT = 'let cut = 4\nprint "n" volume(u >. cut)\n'


def test_help_and_the_manual_name_the_same_options(voxql, root):
    overview = voxql("--help").stdout
    commands = re.findall(r"^  ([a-z]+) ", overview.partition("Commands:")[2], re.MULTILINE)
    assert {"check", "plan", "devices"} <= set(commands)
    helps = overview + voxql("check", "--help").stdout + voxql("plan", "-h").stdout
    manual = (root / "docs" / "cli.md").read_text()
    assert set(re.findall(r"--[a-z-]+", helps)) == set(re.findall(r"^\| `(--[a-z-]+)", manual, re.MULTILINE))
    assert all(f"voxql {command}" in manual for command in commands)


def test_version_and_ops_need_no_device(voxql, tmp_path):
    bare = {"OCL_ICD_VENDORS": tmp_path}
    assert re.fullmatch(r"voxql \d+\.\d+\.\d+\n", voxql("--version", env=bare).stdout)
    listing = voxql("--ops", env=bare).stdout
    assert all(name in listing for name in ["crossCorrelation", "through", "smoothen", "hausdorff"])


def test_options_come_before_or_after_the_file(voxql, scan):
    spec = voxql.write(scan + COUNT)
    for arguments in [
        ["--let", "cut=99", "--json", spec],
        [spec, "--json", "--let=cut=99"],
        ["--let", "cut=1", spec, "--let", "cut=99", "--json"],
        ["--json", "--let", "cut=99", "--", spec],
    ]:
        assert voxql.json(*arguments)["print"][0]["value"] == "5"


@pytest.mark.parametrize("arguments", [["./check"], ["--", "check"], ["--", "-x"], ["a b.txt"]])
def test_a_file_may_have_any_name(voxql, scan, arguments):
    voxql.write(scan + COUNT, arguments[-1])
    assert "n=100.0" in voxql(*arguments).stdout


def test_check_takes_a_file_named_like_a_command(voxql):
    assert "plan: ok" in voxql("check", voxql.write('print "a" 1', "plan")).stdout


def test_a_link_named_voxlogica_serves_its_scripts(voxql, scan):
    link = voxql.folder / "VoxLogicA"
    link.symlink_to(voxql.path)
    voxql.path = link
    spec = voxql.write(scan + COUNT, "check")
    assert voxql.json(spec, "--json", "--sequential", "--performancetest")["print"][0]["value"] == "100"
    assert all(voxql(flag).stdout for flag in ["--ops", "--version", "--help"])


@pytest.mark.parametrize("value", ["a=b", "[a,b]", "", '" print "x" 1 //', "--json", "é"])
def test_set_keeps_its_value_as_text(voxql, scan, value):
    text = scan + 'print "v" "<${K}|$K_2|$LONG>"'
    assert voxql.prints(text, "--set", f"K={value}", "--set", "LONG=z") == {"v": f"<{value}|{value}_2|z>"}


def test_let_refuses_an_unknown_name(voxql, scan, refused):
    assert "cot" in refused(voxql.write(scan + COUNT), "--let", "cot=1")["message"]


def test_spacing(voxql, scan, write_png, refused):
    write_png(voxql.folder / "p.png", [[0, 9, 9], [9, 0, 0]])
    text = 'load p = "p.png" print "area" physicalVolume(intensity(p) >. 0)'
    assert voxql.prints(text) == {"area": 3}
    report = voxql.report(text, "--spacing", "0.5,3")
    assert (report["prints"][0]["value"], report["inputs"][0]["spacing"]) == (4.5, [0.5, 3])
    assert voxql.prints(scan + 'print "v" physicalVolume(tt)', "--spacing", "1, 2, 1e1") == {"v": 2100}
    assert "spacing" in refused("spec.imgql", "--spacing", "1,2")["message"]


@pytest.mark.parametrize("size", ["200M", "4G", "1.5g", "64MiB", "64 MB", "65536k", "100000000"])
def test_memory_limit_spellings(voxql, scan, size):
    assert voxql.prints(scan + COUNT, "--memory-limit", size) == {"n": 100}


def test_memory_limit_says_what_an_operator_needs(voxql, scan, refused):
    message = refused(voxql.write(scan + 'print "d" max(dt(u >. 4))'), "--memory-limit", "100")["message"]
    assert "limit" in message
    assert "need" in message


def test_repeat_and_no_optimize_keep_the_values(voxql, scan):
    text = scan + 'print "n" volume(!(!(((u +. 1) *. 2) >. 10)))'
    once, repeated, plain = (voxql.report(text, *flags) for flags in [[], ["--repeat", "3"], ["--no-optimize"]])
    assert once["prints"] == repeated["prints"] == plain["prints"] == [{"label": "n", "type": "number", "value": 100}]
    assert once["stats"]["launches"] == repeated["stats"]["launches"] < plain["stats"]["launches"]


def test_devices_and_device(voxql, scan, refused):
    index, kind, name = re.search(r"^(\d+)  (\w+)  (.+?)  .*\n(?!   )", voxql("devices").stdout, re.MULTILINE).groups()
    assert voxql.report(scan + COUNT, "--device", index)["device"]["name"] == name
    assert voxql.report(scan + COUNT, "--device", kind)["device"]["type"] == kind
    assert voxql.prints(scan + COUNT, "--device", "auto") == {"n": 100}
    for wrong in ["99", "fastest"]:
        assert wrong in refused("spec.imgql", "--device", wrong)["message"]


def test_check_needs_no_image_and_no_device(voxql, tmp_path, valid):
    spec = voxql.write('load s = "$F"\nlet k = 1\nsave "m.nii" tt & ff | border\nprint "n" volume(tt & ff & border)')
    bare = {"OCL_ICD_VENDORS": tmp_path}
    log = voxql("--set", "F=absent.nii", "check", spec, "--let", "k=2", "--report", "r.json", env=bare).stdout
    (warning,) = valid(json.loads((tmp_path / "r.json").read_text()))["warnings"]
    assert "tt & (ff | border)" in warning
    assert "[warn] spec.imgql:3" in log
    assert not (tmp_path / "m.nii").exists()


def test_check_reports_errors(voxql, refused):
    assert refused("check", voxql.write('\nprint "n" volume(3)'))["line"] == 2


def test_plan(voxql, scan):
    spec = voxql.write(scan + 'save "m.nii" maxvol(u >. 4)')
    assert "maxvol" in voxql("plan", spec).stdout
    assert voxql("--no-optimize", "plan", "--dot", spec).stdout.startswith("digraph")
    assert not (voxql.folder / "m.nii").exists()
    failed = voxql("plan", "absent.imgql", status=1)
    assert (failed.stdout, "absent.imgql" in failed.stderr) == ("", True)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([], "no specification"),
        (["--frobnicate"], "--frobnicate"),
        (["a.imgql", "b.imgql"], "b.imgql"),
        (["a.imgql", "devices"], "a.imgql"),
        (["check"], "FILE"),
        (["--watch", "check", "a.imgql"], "--watch is not an option of check"),
        (["a.imgql", "--dot"], "--dot"),
        (["a.imgql", "--set"], "--set"),
        (["a.imgql", "--trace", "--profile"], "FILE is missing"),
        *((["a.imgql", "--set", text], "KEY=VALUE") for text in ["K", "=v"]),
        *((["a.imgql", "--repeat", text], "whole number") for text in ["-1", "1.5", "x"]),
        *((["a.imgql", "--spacing", text], "positive") for text in ["1", "1,2,3,4", "0,1", "1,nan", "1;2", "1,2,"]),
        *((["a.imgql", "--memory-limit", text], "200M") for text in ["0", "-4G", "4X", "G", "1e30", "nan"]),
    ],
)
def test_misuse(refused, arguments, words):
    assert words in refused(*arguments)["message"]


def test_json_and_a_report_cannot_share_standard_output(voxql, scan):
    assert "--json" in voxql.error(scan + COUNT, "--json")["message"]
