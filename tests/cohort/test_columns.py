"""What a table's columns do beyond naming files: --keep and --let name=$KEY."""

import os

import pytest
from cohort_support import batch, lines_of, rows_of, scan_of, summary_of

SPEC = """load scan = "$SCAN"
let cut = 0 // as in --let 'cut=$CUT'
print "n" volume(intensity(scan) >. cut)
"""
TABLE = 'name,scan,Fold,cut,z\na,u.nii,007,20,-1.50\nb,u.nii,"=x, y",70.5,\nc,u.nii,,,+2\n'


def count_above(cut):
    return str((scan_of(0) > cut).sum())


@pytest.fixture
def run(voxql, write_nifti):
    voxql.write(SPEC)
    voxql.write(TABLE, "study/cases.csv")
    write_nifti(voxql.folder / "study/u.nii", scan_of(0))
    # The same path from the working directory must not be taken.
    write_nifti(voxql.folder / "u.nii", scan_of(1))
    return lambda *arguments, **options: batch(voxql, "--no-html", *arguments, cases="study/cases.csv", **options)


def test_a_let_takes_each_cases_cell(voxql, run):
    process = run("--let", "cut=${Cut}", status=1)
    rows = rows_of(voxql.folder / "out")
    assert [row["n"] for row in rows] == [count_above(20), count_above(70.5), ""]
    assert "cut needs a number" in rows[2]["error"] and "not used" not in process.stderr
    run("--let", "cut=$CUT", "--set", "CUT=90")
    assert [row["n"] for row in rows_of(voxql.folder / "out")] == [count_above(cut) for cut in (20, 70.5, 90)]


def test_a_let_takes_no_column_that_only_starts_its_key(voxql, run):
    assert "$CUT2" in run("--let", "cut=$CUT2", status=1).stderr
    voxql.write('let site = "" print "site" site')
    assert "names no column" in run("--let", "site=$SITE").stderr


def test_an_unused_column_with_a_lets_name_gets_a_warning(voxql, run):
    assert run().stderr.count("the column cut is not used") == 1
    assert "--let 'cut=$CUT'" in summary_of(voxql.folder / "out")["warnings"][0]["warning"]


def test_kept_columns_stay_with_their_cases(voxql, run):
    run("--keep", "fold", "--keep", "z", "--sweep", "cut=10,20")
    header, *lines = lines_of(voxql.folder / "out")
    assert header == ["case", "fold", "z", "cut", "n", "status", "error"]
    kept = [["a", "007", "-1.50"], ["b", "'=x, y", ""], ["c", "", "+2"]]
    assert lines == [[*cells, str(cut), count_above(cut), "ok", ""] for cells in kept for cut in (10, 20)]
    assert "no such column" in run("--keep", "age", status=1).stderr
    assert "needs a table" in batch(voxql, "--keep", "fold", cases="study", status=1).stderr


def test_kept_columns_follow_the_table_without_computing_and_through_a_merge(voxql, run):
    run()
    voxql.write(TABLE.replace("007", "new"), "study/cases.csv")
    run("--keep", "Fold")
    assert summary_of(voxql.folder / "out")["cases"]["resumed"] == 3
    assert rows_of(voxql.folder / "out")[0]["Fold"] == "new"
    for index in range(2):
        run("--keep", "Fold", "--shard", f"{index}/2", out=f"s{index}")
    voxql("merge", "s0", "s1", "--out", "all")
    assert lines_of(voxql.folder / "all") == lines_of(voxql.folder / "out")
    run("--keep", "z", "--shard", "1/2", out="s1")
    assert "another --keep" in voxql("merge", "s0", "s1", "--out", "all", status=1).stderr


def test_unused_columns_take_no_memory(voxql):
    voxql.write('print "name" "$NAME"')

    def peak_mib(width):
        lines = ["name" + "".join(f",field{j}" for j in range(width)), *(f"p{i}" + ",1" * width for i in range(2000))]
        table = voxql.write("\n".join(lines), "cases.csv")
        with voxql.start("batch", "spec.imgql", "--cases", table, "--out", width, "--shard", "0/2000") as process:
            _, status, usage = os.wait4(process.pid, 0)
        assert status == 0
        return usage.ru_maxrss / 1024

    # A sanitizer would hold on to what is freed.
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ASAN_OPTIONS", os.environ.get("ASAN_OPTIONS", "") + ":quarantine_size_mb=1")
        assert peak_mib(300) - peak_mib(1) < 40
