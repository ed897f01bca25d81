import json
import shutil

import pytest
from cohort_support import SPEC, batch, files_under, make_cohort, rows_of, summary_of

SWEEP = ["--sweep", "level=40,60", "--best", "n"]


@pytest.fixture(scope="module")
def sharded(module_voxql, write_nifti):
    voxql = module_voxql
    voxql.write(SPEC)
    make_cohort(voxql.folder / "cases", write_nifti, broken=True)
    batch(voxql, *SWEEP, out="whole", status=1)
    batch(voxql, *SWEEP, "--shard", "0/3", out="s0", status=1)
    batch(voxql, *SWEEP, "--shard", "1/3", "--no-html", out="s1")
    batch(voxql, *SWEEP, "--shard", "2/3", out="s2", status=1)
    return voxql


def test_merged_shards_equal_one_run(sharded):
    assert [row["case"] for row in rows_of(sharded.folder / "s1")] == ["'=1+1", "'=1+1", "c", "c"]
    sharded("merge", "s2", "s0", "s1", "--out", "all", status=1)
    whole, merged = sharded.folder / "whole", sharded.folder / "all"
    assert files_under(merged) == files_under(whole)
    for name in files_under(whole) - {"summary.json", ".voxql/run.json", ".voxql/cases.jsonl"}:
        assert (merged / name).read_bytes() == (whole / name).read_bytes(), name
    assert summary_of(merged) | {"timing_ms": None} == summary_of(whole) | {"timing_ms": None}

    batch(sharded, *SWEEP, out="all", status=1)
    assert summary_of(merged)["cases"]["resumed"] == 5


def refusal(voxql, *shards):
    message = voxql("merge", *shards, "--out", "refused", status=1).stderr
    assert not (voxql.folder / "refused").exists()
    return message


def test_missing_and_repeated_shards_are_named(sharded):
    message = refusal(sharded, "s0", "s0", "s9", "cases")
    for fault in ("shard 1/3 is missing", "shard 2/3 is missing", "s0 (shard 0/3) is given twice", "s9:", "cases:"):
        assert fault in message


def test_foreign_shards_are_named(sharded):
    other = sharded.write(SPEC.replace(">.", "<."), "other.imgql")
    batch(sharded, *SWEEP, "--shard", "1/3", spec=other, out="foreign")
    assert "foreign (shard 1/3) came from another specification" in refusal(sharded, "foreign", "s0", "s2")
    batch(sharded, "--shard", "1/3", out="foreign")
    assert "foreign (shard 1/3) came from a run with another --sweep" in refusal(sharded, "s0", "foreign", "s2")


def test_a_lost_save_is_named(sharded):
    shutil.copytree(sharded.folder / "s1", sharded.folder / "thinned")
    (sharded.folder / "thinned/c/level=40/bright.nii.gz").unlink()
    assert "thinned/c/level=40/bright.nii.gz is missing" in refusal(sharded, "s0", "thinned", "s2")


def test_a_shard_may_be_empty(voxql):
    voxql.write('print "name" "$NAME"')
    (voxql.folder / "cases/a").mkdir(parents=True)
    for index in range(2):
        batch(voxql, "--shard", f"{index}/2", out=f"s{index}")
    voxql("merge", "s0", "s1", "--out", "all")
    assert (voxql.folder / "all/results.csv").read_text() == "case,name,status,error\na,a,ok,\n"


def test_a_folder_of_format_1_opens(voxql):
    """Every later release must pass this with the folder as it is here."""
    source = {"path": "/study/a.imgql", "sha256": "0" * 64}
    run = {"format": 1, "version": "0.1.0", "specification": source, "imports": [], "set": [["K", "v"]], "let": []}
    run |= {"spacing": [], "sweeps": [{"name": "k", "values": ["1"]}], "best": "", "shard": 0, "shards": 1}
    run |= {"cohort": "1" * 64, "complete": True, "devices": [], "resumed": 0, "launches": 0, "cases": ["a"]}
    run["timing_ms"] = dict.fromkeys(["load", "plan", "build", "compute", "save", "total"], 1.0)
    prints = [{"label": "n", "number": "-inf"}, {"label": [233], "bool": True}, {"label": "h", "list": [1.0, 2.5]}]
    record = {"format": 1, "name": "a", "folder": "a", "key": "2" * 64, "inputs": [], "warnings": []}
    record["rows"] = [{"prints": prints, "saves": [], "error": ""}]
    voxql.write(json.dumps(run), "old/.voxql/run.json")
    voxql.write(json.dumps(record) + "\n", "old/.voxql/cases.jsonl")
    voxql("merge", "old", "--out", "all")
    expected = 'case,k,n,é,h,status,error\na,1,-inf,true,"[1, 2.5]",ok,\n'
    assert (voxql.folder / "all/results.csv").read_text(encoding="utf-8") == expected
