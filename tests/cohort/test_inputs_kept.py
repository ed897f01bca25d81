"""No output of a batch or a merge replaces a file that any case reads."""

import pytest
from cohort_support import SPEC, batch, make_cohort, rows_of, scan_of

SAVING = 'load scan = "$SCAN" let k = 50 save "{}" intensity(scan) >. k'
HEADER = "ObjectType = Image\nNDims = 2\nDimSize = 4 4\nElementType = MET_UCHAR\nElementDataFile = {}\n"
VOXELS = bytes(range(16))


def run(voxql, table, *arguments, **options):
    return batch(voxql, *arguments, cases=voxql.write(table, "cases.csv"), **options)


def test_a_save_onto_its_own_input(voxql, write_nifti):
    voxql.write(SPEC.replace("bright.nii.gz", "scan.nii.gz"))
    make_cohort(voxql.folder / "cases", write_nifti, ["a"])
    before = (voxql.folder / "cases/a/scan.nii.gz").read_bytes()
    assert "would replace the input `scan`" in batch(voxql, out="new/../cases", status=1).stderr
    assert (voxql.folder / "cases/a/scan.nii.gz").read_bytes() == before


@pytest.mark.parametrize("arguments", [[], ["--shard", "0/2"], ["--let", "k=$K"]])
def test_a_save_onto_the_data_file_of_another_case(voxql, write_nifti, arguments):
    """That case may belong to another shard, or fail."""
    voxql.write(SAVING.format("m.mhd"))
    write_nifti(voxql.folder / "a.nii", scan_of(0))
    voxql.write(HEADER.format("out/a/m.raw"), "b.mhd")
    voxql.write(VOXELS, "out/a/m.raw")
    run(voxql, "name,scan,k\na,a.nii,1\nb,b.mhd,\n", *arguments, status=1)
    assert "m.raw would replace the input `scan` of the case b" in rows_of(voxql.folder / "out")[0]["error"]
    assert (voxql.folder / "out/a/m.raw").read_bytes() == VOXELS


def test_a_save_through_a_link_at_a_later_point(voxql, write_nifti):
    voxql.write(SAVING.format("m.nii"))
    scans = [write_nifti(voxql.folder / f"{name}.nii", scan_of(0)) for name in "ab"]
    (voxql.folder / "out/a/k=2").mkdir(parents=True)
    (voxql.folder / "out/a/k=2/m.nii").symlink_to(scans[1])
    run(voxql, "name,scan\na,a.nii\nb,b.nii\n", "--sweep", "k=1,2", status=1)
    assert [row["status"] for row in rows_of(voxql.folder / "out")] == ["error", "error", "ok", "ok"]
    assert scans[1].read_bytes() == scans[0].read_bytes()


@pytest.mark.parametrize("name", ["results.csv", "summary.json", "index.html"])
def test_the_results_onto_a_data_file(voxql, name):
    voxql.write(SAVING.format("m.nii"))
    voxql.write(HEADER.format(f"data/{name}"), "a.mhd")
    voxql.write(VOXELS, f"data/{name}")
    assert f"{name} would replace the input" in run(voxql, "scan\na.mhd\n", out="data", status=1).stderr
    run(voxql, "scan\na.mhd\n")
    assert f"{name} would replace the input" in voxql("merge", "out", "--out", "data", status=1).stderr
    assert (voxql.folder / "data" / name).read_bytes() == VOXELS


def test_the_results_onto_the_table_of_cases(voxql):
    voxql.write('print "name" "$NAME"')
    process = batch(voxql, cases=voxql.write("name\na\n", "study/results.csv"), out="study", status=1)
    assert "would replace the table of cases" in process.stderr
    assert (voxql.folder / "study/results.csv").read_text() == "name\na\n"


def test_a_merge_into_the_folder_of_cases(voxql, write_nifti):
    voxql.write(SPEC.replace("bright.nii.gz", "scan.nii.gz"))
    make_cohort(voxql.folder / "cases", write_nifti, ["a"])
    before = (voxql.folder / "cases/a/scan.nii.gz").read_bytes()
    batch(voxql)
    assert "would replace the input `scan`" in voxql("merge", "out", "--out", "cases", status=1).stderr
    assert (voxql.folder / "cases/a/scan.nii.gz").read_bytes() == before
