import fcntl
import json
import os
import shutil

import pytest
import SimpleITK
from cohort_support import SPEC, batch, make_cohort, rows_of, scan_of, summary_of


def resumed(voxql, *arguments, **options):
    """Runs the batch, and returns how many cases it did not compute."""
    batch(voxql, *arguments, **options)
    return summary_of(voxql.folder / "out")["cases"]["resumed"]


def table(voxql, out="out"):
    return (voxql.folder / out / "results.csv").read_bytes()


@pytest.fixture
def finished(voxql, write_nifti):
    voxql.write("let unused = 1", "helpers.imgql")
    voxql.write('import "helpers"\n' + SPEC)
    make_cohort(voxql.folder / "cases", write_nifti, ["a", "b", "c"])
    assert resumed(voxql) == 0
    return table(voxql)


def test_a_killed_run_goes_on_and_gives_the_same_table(voxql, write_nifti):
    voxql.write(SPEC)
    # The log of these long names does not fit its pipe, so the batch cannot end before the kill.
    make_cohort(voxql.folder / "cases", write_nifti, [f"{number:02}" + "x" * 200 for number in range(40)])
    batch(voxql, out="whole")
    reader, writer = os.pipe()
    fcntl.fcntl(writer, fcntl.F_SETPIPE_SZ, 4096)
    with voxql.start("batch", "spec.imgql", "--cases", "cases", "--out", "out", stderr=writer) as process:
        os.close(writer)
        assert os.read(reader, 1) == b"["
        process.kill()
    os.close(reader)
    assert not (voxql.folder / "out/results.csv").exists()
    assert "not finished" in voxql("merge", "out", "--out", "all", status=1).stderr
    assert 0 < resumed(voxql) < 40
    assert table(voxql) == table(voxql, "whole")


def test_nothing_is_computed_twice(voxql, finished):
    os.utime(voxql.folder / "cases/a/scan.nii.gz")
    assert resumed(voxql, "--best", "n") == 3
    summary = summary_of(voxql.folder / "out")
    assert summary["stats"]["launches"] == 0 and summary["device"]["name"]
    assert table(voxql) == finished


def test_torn_records_and_harmed_saves_are_computed_again(voxql, finished):
    journal = voxql.folder / "out/.voxql/cases.jsonl"
    journal.write_bytes(journal.read_bytes()[:-20])
    assert resumed(voxql) == 2
    saves = [voxql.folder / "out" / name / "bright.nii.gz" for name in "ab"]
    contents = [save.read_bytes() for save in saves]
    saves[0].unlink()
    saves[1].write_bytes(contents[1][:-5])
    assert resumed(voxql) == 1
    assert [save.read_bytes() for save in saves] == contents
    assert table(voxql) == finished
    assert len(journal.read_text().splitlines()) == 3


@pytest.mark.parametrize("option", [["--let", "level=60"], ["--set", "K=v"], ["--spacing", "2,2,2"]])
def test_another_parameter_is_computed_again(voxql, finished, option):
    assert resumed(voxql, *option) == 0


def test_a_changed_specification_import_or_input_is_computed_again(voxql, finished, write_nifti):
    voxql.write("let unused = 2", "helpers.imgql")
    assert resumed(voxql) == 0
    voxql.write(SPEC.replace("50", "60"))
    assert resumed(voxql) == 0

    scan = voxql.folder / "cases/b/scan.nii.gz"
    times = scan.stat()
    write_nifti(scan, scan_of(1) // 2 + 40)
    os.utime(scan, ns=(times.st_atime_ns, times.st_mtime_ns))
    shutil.rmtree(voxql.folder / "cases/a")
    assert resumed(voxql) == 1
    expected = [(scan_of(1) // 2 + 40 > 60).sum(), (scan_of(2) > 60).sum()]
    assert [int(row["n"]) for row in rows_of(voxql.folder / "out")] == expected


def test_changed_voxels_beside_a_header_are_noticed(voxql):
    voxql.write(SPEC.replace("scan.nii.gz", "scan.mhd"))
    (voxql.folder / "cases/a").mkdir(parents=True)
    SimpleITK.WriteImage(SimpleITK.GetImageFromArray(scan_of(0)), voxql.folder / "cases/a/scan.mhd")
    assert [resumed(voxql), resumed(voxql)] == [0, 1]
    (voxql.folder / "cases/a/scan.raw").write_bytes((scan_of(0) * 0 + 99).tobytes())
    assert resumed(voxql) == 0
    assert int(rows_of(voxql.folder / "out")[0]["n"]) == scan_of(0).size


def test_a_failed_case_is_tried_again(voxql, finished):
    save = voxql.folder / "out/a/bright.nii.gz"
    save.unlink()
    save.mkdir()
    assert resumed(voxql, status=1) == 2
    save.rmdir()
    assert resumed(voxql) == 2
    assert table(voxql) == finished


def test_the_page_comes_and_goes_without_computing(voxql, finished):
    page = (voxql.folder / "out/index.html").read_text()
    assert resumed(voxql, "--no-html") == 3
    assert not list(voxql.folder.glob("out/index*"))
    assert resumed(voxql) == 3
    assert (voxql.folder / "out/index.html").read_text() == page.replace('"resumed":0', '"resumed":3')


def test_a_folder_in_use_or_of_a_later_format_is_left_alone(voxql, finished):
    with (voxql.folder / "out/.voxql/lock").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert "another voxql is writing" in batch(voxql, status=1).stderr
    voxql.write(json.dumps({"format": 2}), "out/.voxql/run.json")
    assert "later voxql" in batch(voxql, status=1).stderr
    assert table(voxql) == finished
