"""Nothing is lost: not by a failed write, not by a kill, and not by a report aimed at the wrong file."""

import json
import os
import resource
import signal
import time
import zlib
from pathlib import Path

import numpy as np
import pytest

FORMATS = ["nii", "nii.gz", "hdr", "nrrd", "nhdr", "mha", "mhd", "tif", "png", "jpg", "bmp", "pgm", "ppm"]
COUNT = 'print "n" volume(u >. 4)\n'


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("extension", FORMATS)
def test_a_file_size_limit_leaves_the_old_image(voxql, write_png, extension):
    # PoCL writes files too, even with its kernels cached, so the limit is above those and the image far above it.
    noise = np.random.default_rng(1).integers(0, 256, (1500, 1500))
    write_png(voxql.folder / "noise.bmp", noise)
    spec = voxql.write(f'load s = "noise.bmp" save "out/a.{extension}" intensity(s)')
    voxql(spec)
    before = contents(voxql.folder)
    write_png(voxql.folder / "noise.bmp", 255 - noise)
    before[voxql.folder / "noise.bmp"] = (voxql.folder / "noise.bmp").read_bytes()

    error = voxql.json(spec, "--report", "-", status=1, limits={resource.RLIMIT_FSIZE: 1 << 20})["error"]
    assert "out/a." in error["message"]
    assert "too large" in error["message"]
    assert contents(voxql.folder) == before


@pytest.mark.parametrize("expression", ["u > 900", "u > 2000", "u > -1", "u", "lcc(u > 700)", "x", "labels(m)"])
def test_a_large_image_is_one_ordinary_gzip_stream(voxql, write_nifti, expression):
    voxels = np.zeros((70, 201, 333), "i2")
    voxels[20:50, 50:150, 99:250] = np.random.default_rng(2).integers(0, 1000, (30, 100, 151))
    write_nifti(voxql.folder / "m.nii", voxels)
    text = f'load m = "m.nii" let u = intensity(m) save "a.nii.gz" {expression} save "a.nii" {expression}'
    voxql.report(text)
    packed, plain = ((voxql.folder / name).read_bytes() for name in ("a.nii.gz", "a.nii"))
    stream = zlib.decompressobj(wbits=31)
    assert stream.decompress(packed) == plain
    assert stream.eof
    assert not stream.unused_data
    assert len(packed) < 1.5 * len(zlib.compress(plain, 1))


def test_a_file_size_limit_leaves_the_old_report(voxql):
    spec = voxql.write('print "n" 1')
    voxql.write("old", "r.json")
    before = contents(voxql.folder)
    done = voxql("check", spec, "--report", "r.json", status=1, limits={resource.RLIMIT_FSIZE: 100})
    assert "cannot write r.json: File too large" in done.stderr
    assert contents(voxql.folder) == before


@pytest.mark.parametrize("option", ["--report", "--trace"])
@pytest.mark.parametrize(
    ("path", "why"), [("/dev/full", "No space left"), (".", "directory"), ("scan.nii/r", "directory")]
)
def test_a_failed_report_is_an_error_and_the_values_are_kept(voxql, scan, option, path, why):
    printed = voxql.json(voxql.write(scan + COUNT), "--json", option, path, status=1)
    assert why in printed["error"]
    assert printed["print"][0]["value"] == "100"


@pytest.mark.parametrize("flags", [[], ["--json"], ["--report", "-"], ["--ops"], ["--help"]])
def test_a_full_standard_output(voxql, scan, flags):
    with open("/dev/full", "w") as full:
        done = voxql(voxql.write(scan + COUNT), *flags, stdout=full, status=1)
    assert "standard output: No space left" in done.stderr


def test_a_closed_pipe_fails_the_report_too(voxql, scan):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "w") as pipe:
        assert "Broken pipe" in voxql(voxql.write(scan + COUNT), "--report", "r.json", stdout=pipe, status=1).stderr
    assert json.loads((voxql.folder / "r.json").read_text())["status"] == "error"


def writes_into(process, folder):
    try:
        return any(folder in path.readlink().parents for path in Path(f"/proc/{process.pid}/fd").iterdir())
    except OSError:
        return False


def test_a_kill_during_a_save_leaves_a_whole_file(voxql, write_nifti):
    write_nifti(voxql.folder / "big.nii", np.zeros((128, 256, 256), "u1"))
    spec = voxql.write('load s = "big.nii" save "out/a.nii" intensity(s)')
    target = voxql.folder / "out" / "a.nii"
    voxql(spec)
    new = target.read_bytes()
    # The kill may come just after the rename, so it is tried until one comes before.
    for _ in range(20):
        target.write_bytes(b"old")
        with voxql.start(spec) as process:
            while process.poll() is None and not writes_into(process, target.parent.resolve()):
                time.sleep(0.0005)
            process.kill()
        if target.read_bytes() != new:
            break
    assert process.returncode == -signal.SIGKILL
    assert target.read_bytes() == b"old"
    voxql(spec)
    assert target.read_bytes() == new


@pytest.mark.parametrize("option", ["--report", "--trace"])
@pytest.mark.parametrize("path", ["spec.txt", "lib.txt", "./scan.nii", "link", "hard", "out/../m.nii", "other.imgql"])
def test_an_output_never_replaces_what_the_run_uses(voxql, scan, option, path):
    voxql.write("let one = 1", "lib.txt")
    voxql.write("let two = 2", "other.imgql")
    spec = voxql.write(scan + 'import "lib.txt" save "m.nii" u', "spec.txt")
    (voxql.folder / "link").symlink_to(spec)
    (voxql.folder / "hard").hardlink_to(voxql.folder / spec)
    before = contents(voxql.folder)
    assert f"would replace {path}" in voxql(spec, option, path, status=1).stderr
    assert contents(voxql.folder) == before


@pytest.mark.parametrize(
    "arguments",
    [
        ["--report", "spec.imgql"],
        ["spec.imgql", "--report", "scan.nii"],
        ["spec.imgql", "--report", "grey.pgm"],
        ["spec.txt", "--report", "spec.txt", "--frobnicate"],
        ["spec.txt", "--report", "./spec.txt", "--repeat", "x"],
        ["absent.imgql", "--report", "scan.nii"],
    ],
)
def test_nor_does_the_report_of_an_error(voxql, scan, arguments):
    for name in ["spec.imgql", "spec.txt"]:
        voxql.write(scan + "print (", name)
    voxql.write("P2 1 1 255 7", "grey.pgm")
    before = contents(voxql.folder)
    voxql(*arguments, status=1)
    assert contents(voxql.folder) == before


def test_a_report_and_a_trace_cannot_share_a_file(voxql, scan):
    voxql(voxql.write(scan + COUNT), "--report", "r.json", "--trace", "./r.json", status=1)
    assert "also the report" in json.loads((voxql.folder / "r.json").read_text())["error"]["message"]
