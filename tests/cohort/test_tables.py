"""Tables, rows, lists, label maps, series and several grids in a batch."""

import json
import shutil

import jsonschema
import nibabel
import numpy as np
import pytest
import SimpleITK
from cohort_support import batch, files_under, lines_of, make_cohort, rows_of, stored_as, summary_of
from scipy import ndimage

HEAD = 'load scan = "$INPUTDIR/scan.nii.gz"  let level = 95  let bright = intensity(scan) > level\n'
LESIONS = 'for r in regions(bright) do {"n" volume(r), "large" volume(r) > 1, "who" "$NAME"}'
SWEEP = ("--sweep", "level=93,97,100")


def sizes_of(mask):
    return [int(size) for size in np.bincount(ndimage.label(mask, np.ones((3, 3, 3)))[0].ravel())[1:]]


def guarded(name):
    return "'" + name if name.startswith("=") else name


def contents(folder):
    return {name: (folder / name).read_bytes() for name in files_under(folder) if name.endswith((".csv", ".gz"))}


def test_a_table_has_every_case_and_point_also_after_a_resume_or_a_merge(voxql, write_nifti, root):
    voxql.write(f'{HEAD} let t = {LESIONS}  print "lesions" t  save "own.csv" t')
    scans = make_cohort(voxql.folder / "cases", write_nifti, ["=1+1", "a,b", "tables", "z"], broken=True)
    out = voxql.folder / "out"
    assert "tables/lesions.csv" in batch(voxql, *SWEEP, status=1).stdout
    sizes = {(name, level): sizes_of(scans[name] > level) for name in scans for level in (93, 97, 100)}
    wanted = [
        [guarded(name), str(level), str(size), str(size > 1).lower(), guarded(name)]
        for (name, level), found in sizes.items()
        for size in found
    ]
    assert lines_of(out, "tables/lesions.csv") == [["case", "level", "n", "large", "who"], *wanted]
    counts = [row["lesions"] for row in rows_of(out) if row["status"] == "ok"]
    assert counts == [str(len(found)) for found in sizes.values()]
    assert [int(row["n"]) for row in rows_of(out, "tables/level=93/own.csv")] == sizes["tables", 93]
    assert lines_of(out, "z/level=100/own.csv") == [["n", "large", "who"]]
    summary = summary_of(out)
    jsonschema.validate(summary, json.loads((root / "docs/summary.schema.json").read_text()))
    assert [(table["path"], table["rows"]) for table in summary["tables"]] == [("tables/lesions.csv", len(wanted))]

    first = contents(out)
    (out / "tables/lesions.csv").unlink()
    (out / "z/level=93/own.csv").write_text("edited")
    batch(voxql, *SWEEP, status=1)
    assert summary_of(out)["cases"]["resumed"] == 3 and contents(out) == first

    for shard in range(3):
        batch(voxql, *SWEEP, "--shard", f"{shard}/3", out=f"s{shard}", status=None)
    before = contents(voxql.folder / "s1")
    voxql("merge", "s0", "s1", "s2", "--out", "all", status=1)
    assert contents(voxql.folder / "all") == first and contents(voxql.folder / "s1") == before


def test_no_table_or_column_takes_anothers_name(voxql):
    labels = ["a/b", "a\\b", "a_b", "a_b", "../up", "status"]
    voxql.write("let k = 0" + "".join(f' print "{label}" [{{"case" {n}, "k" k}}]' for n, label in enumerate(labels)))
    done = batch(voxql, "--sweep", "k=7,8", cases=voxql.write("name\np\n", "cases.csv"))
    paths = [table["path"] for table in summary_of(voxql.folder / "out")["tables"]]
    assert {f"tables/{name}" for name in files_under(voxql.folder / "out/tables")} == set(paths)
    assert (paths[2], paths[5]) == ("tables/a_b.csv", "tables/status.csv") and paths[3] in done.stderr
    for number, path in enumerate(paths):
        assert lines_of(voxql.folder / "out", path) == [
            ["case", "k", "case.2", "k.2"],
            *(["p", k, str(number), k] for k in "78"),
        ]


def test_a_save_of_the_case_named_tables_is_kept(voxql):
    voxql.write('let t = [{"who" "$NAME"}]  print "t" t  save "t.csv" t')
    cases = voxql.write("name\nfirst\ntables\n", "cases.csv")
    done = batch(voxql, cases=cases)
    (table,) = summary_of(voxql.folder / "out")["tables"]
    assert table["path"] in done.stderr and "case named tables" in done.stderr
    assert lines_of(voxql.folder / "out", "tables/t.csv") == [["who"], ["tables"]]
    assert [row["who"] for row in rows_of(voxql.folder / "out", table["path"])] == ["first", "tables"]
    for shard in range(2):
        batch(voxql, "--shard", f"{shard}/2", cases=cases, out=f"s{shard}")
    voxql("merge", "s0", "s1", "--out", "all")
    assert contents(voxql.folder / "all") == contents(voxql.folder / "out")


def test_each_of_many_cases_may_have_a_table_of_its_own(voxql):
    voxql.write('print "of $NAME" [{"who" "$NAME", "x" 0 / 0}]')
    batch(voxql, "--no-html", cases=voxql.write("name\n" + "".join(f"p{i}\n" for i in range(70)), "cases.csv"))
    for i in range(70):
        assert lines_of(voxql.folder / "out", f"tables/of p{i}.csv")[1:] == [[f"p{i}", f"p{i}", "nan"]]


def test_a_row_has_a_column_for_each_cell_and_a_list_is_json(voxql):
    voxql.write("""load scan = "$SCAN"  let k = 1
        print "r" {"twice" 2 * k, "big" k > 1}  print "words" ["a", "b,c"]  print "grid" [[k], [2, 3]]
        print "t" [{"n" volume(tt)}]""")
    nibabel.Nifti1Image(np.zeros((2, 2, 2), "u1"), np.eye(4)).to_filename(voxql.folder / "a.nii")
    cases = voxql.write("name,scan\nlost,none.nii\np,a.nii\n", "cases.csv")
    batch(voxql, "--sweep", "k=1,2", "--best", "r.twice", cases=cases, status=1)
    header, *_, last = lines_of(voxql.folder / "out")
    assert header == ["case", "k", "r.twice", "r.big", "words", "grid", "t", "status", "error"]
    assert last[2:4] == ["4", "true"] and [*map(json.loads, last[4:7])] == [["a", "b,c"], [[2], [2, 3]], 1]
    assert summary_of(voxql.folder / "out")["best"]["point"] == {"k": 2}

    batch(voxql, "--sweep", "k=1,2", "--shard", "0/2", cases=cases, out="failed", status=1)
    assert lines_of(voxql.folder / "failed")[0] == header
    assert lines_of(voxql.folder / "failed", "tables/t.csv") == [["case", "k", "n"]]


def test_tables_stay_in_the_output_and_replace_no_input(voxql):
    cases = voxql.write("name\np\n", "study/tables/cases.csv")
    voxql.write('print "cases" [{"n" 1}]')
    assert "would replace the table of cases" in batch(voxql, cases=cases, out="study", status=1).stderr
    assert (voxql.folder / cases).read_text() == "name\np\n"
    voxql.write('save "../../up.csv" [{"n" 1}]')
    assert "leads outside" in batch(voxql, cases=cases, status=1).stderr
    assert not list(voxql.folder.rglob("up.csv"))


def test_the_folder_of_tables_is_no_case(voxql, write_nifti):
    voxql.write(f'{HEAD} print "lesions" {LESIONS}')
    make_cohort(voxql.folder / "cases", write_nifti, ["a", "b"])
    for _ in range(2):
        batch(voxql, out="cases")
        assert [row["case"] for row in rows_of(voxql.folder / "cases")] == ["a", "b"]


def test_a_chosen_dicom_series_gives_the_grid_and_the_slices(voxql):
    (voxql.folder / "cases/p/study").mkdir(parents=True)
    for number in (3, 4):
        image, writer = SimpleITK.Image(number, 5, SimpleITK.sitkInt16), SimpleITK.ImageFileWriter()
        for tag, value in {"0008|0060": "CT", "0020|0011": f"{number}", "0020|000e": f"1.2.{number}"}.items():
            image.SetMetaData(tag, value)
        writer.KeepOriginalImageUIDOn()
        writer.SetFileName(str(voxql.folder / f"cases/p/study/{number}.dcm"))
        writer.Execute(image)
    voxql.write('load scan = "$INPUTDIR/study#4"  print "n" volume(tt)  save "all.nii" tt')
    for resumed in (0, 1):
        batch(voxql)
        assert rows_of(voxql.folder / "out")[0]["n"] == "20"
        assert summary_of(voxql.folder / "out")["cases"]["resumed"] == resumed
        assert '"name":"all.nii"' in (voxql.folder / "out/index.html").read_text()


@pytest.mark.parametrize("orientation", ["LAS", "SPR"])
def test_inputs_on_several_grids_with_series_and_label_maps(voxql, orientation):
    random = np.random.default_rng(3)
    series, mask = random.integers(0, 99, (8, 6, 4, 3)).astype("i2"), (random.random((8, 6, 4)) > 0.6).astype("u1")
    atlas, coarse = random.choice([0, 7, 2**32 - 1], (4, 3, 2)).astype("u4"), np.diag([2.0, 2, 2, 1])
    coarse[:3, 3] = 0.5
    folder = voxql.folder / "cases/p"
    folder.mkdir(parents=True)
    nibabel.Nifti1Image(series, np.eye(4)).to_filename(folder / "pet.nii")
    nibabel.Nifti1Image(atlas, coarse).to_filename(folder / "atlas.nii")
    stored_as(orientation, mask, np.eye(4)).to_filename(folder / "mask.nii")
    voxql.write("""load pet = "$INPUTDIR/pet.nii"  load m = "$INPUTDIR/mask.nii"  load a = "$INPUTDIR/atlas.nii"
        print "sums" for f in frames(pet) do sum(intensity(f), intensity(m) > 0)
        save "hot.nii" for f in frames(pet) do intensity(f) > 50
        save "fine.nii" resample(labels(a), m)
        save "coarse.nii" labels(a)""")
    done = batch(voxql)
    out = voxql.folder / "out"
    assert json.loads(rows_of(out)[0]["sums"]) == series[mask > 0].sum(axis=0).tolist()
    assert orientation in done.stderr and orientation in summary_of(out)["warnings"][0]["warning"]
    for name, voxels, affine in (
        ("hot", series > 50, np.eye(4)),
        ("fine", atlas.repeat(2, 0).repeat(2, 1).repeat(2, 2), np.eye(4)),
        ("coarse", atlas, coarse),
    ):
        saved = nibabel.load(out / f"p/{name}.nii")
        np.testing.assert_array_equal(np.asarray(saved.dataobj), voxels)
        np.testing.assert_array_equal(saved.affine, affine)

    shutil.rmtree(out / "index_files")
    batch(voxql)
    assert summary_of(out)["cases"]["resumed"] == 1 and summary_of(out)["warnings"]
    assert "cannot be shown" not in (out / "index.html").read_text()
