"""run_cohort gives the table of `voxql batch`, on a real cluster."""

import os
import signal
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas
import pytest
from distributed import Client, LocalCluster, WorkerPlugin

import voxql
from voxql import _worker
from voxql.dask import run_cohort

SPEC = """
load scan = "$INPUTDIR/scan.nii"
let level = 49
let scale = 1
let m = intensity(scan) >. level
print "n" volume(m) / scale
print "n" physicalVolume(m)
print "status" volume(m) > 30
print "who" "$NAME"
save "mask.nii" m
"""
NAMES = ["007", "=1+1", "<img src=x>", "b 2", "missing", "truncated", *(f"case{number}" for number in range(10))]


@pytest.fixture
def client(tmp_path_factory):
    """Each test has a cluster of its own, since some hook or kill its workers."""
    options = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard": False}}
    folder = tmp_path_factory.mktemp("dask")
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, local_directory=folder, **options) as cluster,
        Client(cluster) as client,
    ):
        yield client


@pytest.fixture
def study(tmp_path, program, write_nifti, monkeypatch):
    """Paths are relative to a folder that is not the workers'."""
    for number, name in enumerate(NAMES):
        voxels = np.random.default_rng(number).integers(0, 100, (3, 4 + number % 3, 5), np.int16)
        write_nifti(tmp_path / "cases" / name / "scan.nii", voxels, (1, 0.7, 2))
    os.remove(tmp_path / "cases/missing/scan.nii")
    os.truncate(tmp_path / "cases/truncated/scan.nii", 400)
    program.write(SPEC)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def batch_table(program, *arguments):
    program("batch", program.folder / "spec.imgql", "--out", "batch", "--no-html", *arguments, status=None)
    texts = dict.fromkeys(["case", "who", "error"], str)
    table = pandas.read_csv(program.folder / "batch/results.csv", dtype=texts, float_precision="round_trip")
    return table.replace("'=1+1", "=1+1")


def assert_same(table, expected):
    pandas.testing.assert_frame_equal(table.fillna(np.nan), expected, check_dtype=False, check_exact=True)


def files_under(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("mask.nii")}


def test_a_cohort_and_its_saves(client, study, program):
    table = run_cohort(client, "spec.imgql", "cases", out="out", lets={"scale": 3}, sweep={"level": "20:60:20"})
    assert_same(table, batch_table(program, "--cases", "cases", "--let", "scale=3", "--sweep", "level=20:60:20"))
    assert set(table["case"][table["status"] == "error"]) == {"missing", "truncated"}
    assert len(files_under(study / "out")) == 14 * 3 and files_under(study / "out") == files_under(study / "batch")


def test_printed_tables_are_those_of_a_batch(client, study, program):
    program.write(SPEC + 'let t = for k in range(level) do {"k" k, "who" "$NAME"}  print "t" t  save "t.csv" t')
    (study / "cases.csv").write_text("name;inputdir\n=1+1;cases/007\n")
    tables = {}
    table = run_cohort(client, "spec.imgql", "cases.csv", sweep={"level": [1, 2]}, tables=tables)
    assert list(table["t"]) == [1, 2] and not list(study.rglob("t.csv"))
    assert tables["t"].to_dict("list") == {
        "case": ["=1+1"] * 3,
        "level": [1, 2, 2],
        "k": [0, 0, 1],
        "who": ["=1+1"] * 3,
    }

    run_cohort(client, "spec.imgql", "cases", sweep={"level": [1, 2]}, out="out")
    batch_table(program, "--cases", "cases", "--sweep", "level=1,2")
    for name in ("tables/t.csv", "007/level=2/t.csv"):
        assert (study / "out" / name).read_bytes() == (study / "batch" / name).read_bytes()


def test_the_sweep_of_one_case_is_shared_out(client, study, program):
    (study / "cases.csv").write_text("name;inputdir\nonly;cases/007\n")
    table = run_cohort(client, SPEC, "cases.csv", sweep={"scale": [7], "level": np.arange(10, 60, 10)}, spacing=2)
    sweeps = ("--sweep", "scale=7", "--sweep", "level=10:50:10")
    assert_same(table, batch_table(program, "--cases", "cases.csv", "--spacing", "2,2,2", *sweeps))
    assert list(client.run(lambda: len(_worker._states)).values()) == [1, 1]
    assert files_under(study) == {"batch" / path: content for path, content in files_under(study / "batch").items()}


def test_cases_from_python(client, study, program):
    expected = batch_table(program, "--cases", "cases")
    rows = [{"NAME": name, "INPUTDIR": f"cases/{name}"} for name in expected["case"]]
    for cases in (rows, pandas.DataFrame(rows), (row["INPUTDIR"] for row in rows)):
        assert_same(run_cohort(client, study / "spec.imgql", cases), expected)


def test_a_warning_is_raised_once_for_all_cases(client, study):
    with pytest.warns(voxql.VoxqlWarning, match="precedence") as raised:
        run_cohort(client, 'load scan = "$INPUTDIR/scan.nii" print "n" 8 - 4 - 2', ["cases/case1", "cases/case2"])
    assert [warning.filename for warning in raised if warning.category is voxql.VoxqlWarning] == [__file__]


def test_a_frame_is_read_as_its_csv_file(client, study, program):
    program.write(SPEC + 'print "visit" "v$Visit" print "day" "d$DAY"')
    lines = ["name,InputDir,visit,cut,day,Fold", "007,cases/007 ,1,20,2024-01-31,1", ",,,,,", "b,cases/b 2,,70.5,,"]
    (study / "cases.csv").write_text("\n".join(lines))
    expected = batch_table(program, "--cases", "cases.csv", "--let", "level=$CUT", "--keep", "fold")
    assert list(expected["visit"]) == ["v1", "v"]
    frame = pandas.read_csv("cases.csv", dtype={"name": str}, parse_dates=["day"])
    frame[7] = [np.zeros(3), None, {"any": object()}]
    for cases in (frame, frame.set_index("name")):
        assert_same(run_cohort(client, "spec.imgql", cases, lets={"level": "$CUT"}, keep="fold"), expected)


def test_workers_run_the_imports_that_the_client_read(client, study, program):
    program.write("let k = 8 - 4 - 2", "lib.imgql")
    before_each_case(client, lambda case: (study / "lib.imgql").write_text("let k = 0") and None)
    with pytest.warns(voxql.VoxqlWarning, match="precedence"):
        table = run_cohort(client, 'import "lib" print "k" k', "cases")
    assert set(table["k"]) == {6}
    assert list(table.attrs["warnings"]) == [""]


def test_no_save_replaces_another_cases_input(client, study):
    before = (study / "cases/007/scan.nii").read_bytes()
    cases = [{"NAME": "007", "INPUTDIR": "cases/case1"}, {"NAME": "new", "INPUTDIR": "cases/007"}]
    table = run_cohort(client, SPEC.replace("mask.nii", "scan.nii"), cases, out="cases")
    assert list(table["status"]) == ["error", "ok"] and "of the case new" in table["error"][0]
    assert (study / "cases/007/scan.nii").read_bytes() == before


def test_a_cluster_with_no_worker_left_is_named(client, study):
    client.cluster.scale(0)
    while client.nthreads():
        time.sleep(0.05)
    with pytest.warns(voxql.VoxqlWarning, match="no worker"), pytest.raises(voxql.Error, match="no worker"):
        run_cohort(client, SPEC, "cases", worker_timeout=1)


def test_a_fault_of_the_whole_job_is_raised(client, study):
    for spec, cases, options, words in (
        (SPEC + "oops", "cases", {}, "oops"),
        (SPEC, "cases", {"sweep": {"levl": [1]}}, "levl"),
        (SPEC, "cases", {"device": 99}, "no device 99"),
        (SPEC, [], {}, "no cases"),
        ("absent.imgql", "cases", {}, "absent"),
    ):
        with pytest.raises(voxql.Error, match=words):
            run_cohort(client, spec, cases, **options)


def before_each_case(client, action):
    """Calls action(name) on the workers, also on those that start later."""

    class Hook(WorkerPlugin):
        def setup(self, worker):
            self.run = run = _worker.Job.run
            _worker.Job.run = lambda job, case: action(case) or run(job, case)
            _worker.Job.run.__name__ = "run"

        def teardown(self, worker):
            _worker.Job.run = self.run

    client.register_plugin(Hook(), name="hook")


def test_a_worker_is_killed_halfway(client, study, program):
    marker = study / "pid"

    def stall_once(case):
        if case[0] == b"case4" and not marker.exists():
            marker.write_text(f"{os.getpid()}\n")
            time.sleep(600)

    before_each_case(client, stall_once)
    with ThreadPoolExecutor() as pool:
        table = pool.submit(run_cohort, client, "spec.imgql", "cases", out="out", sweep={"level": [30, 60]})
        while not table.done() and not (marker.exists() and marker.read_text().endswith("\n")):
            time.sleep(0.02)
        os.kill(int(marker.read_text()), signal.SIGKILL)
    assert_same(table.result(), batch_table(program, "--cases", "cases", "--sweep", "level=30,60"))
    assert files_under(study / "out") == files_under(study / "batch")


def test_a_case_that_kills_every_worker_gets_a_row(client, study):
    before_each_case(client, lambda case: os._exit(1) if case[0] == b"007" and not case[-1] else None)
    client.cluster.scheduler.allowed_failures = 0
    table = run_cohort(client, SPEC, ["cases/007"])
    assert list(table["status"]) == ["error"] and "died" in table["error"][0] and table["n"].isna().all()


def test_gpus_are_shared_out(monkeypatch, tmp_path):
    kinds = [("cpu", ""), ("gpu", ""), ("gpu", "too old"), ("gpu", "")]
    machine = [voxql.Device(index, "", kind, "", "", 0, fault) for index, (kind, fault) in enumerate(kinds)]
    monkeypatch.setattr(_worker, "devices", lambda: machine)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    workers = [_worker.WorkerState() for _ in range(4)]
    assert [one.share("auto") for one in workers] == [one.share("gpu") for one in workers] == [1, 3, 1, 3]
    assert workers[0].share("cpu") == "cpu"
    del workers[1]
    assert _worker.WorkerState().share("auto") == 3
