import os

import pytest
from cohort_support import batch, files_under, make_cohort, rows_of, scan_of, summary_of

FROM_CELL = 'load scan = "$SCAN" print "n" volume(intensity(scan) >. 50) print "site" "$SITE"'
SPELLINGS = {
    "plain": "NAME,SCAN,SITE\nx,scans/1.nii,Zürich\ny,scans/2.nii,Pisa\n".encode(),
    "semicolons": "\ufeffname;Scan;site\r\n;;\r\nx;scans/1.nii;Zürich\r\n\r\ny;scans/2.nii;Pisa\r\n;;\r\n".encode(),
    "utf16-tabs": "Name\tscan\tSite\t\nx\tscans/1.nii\tZürich\t\ny\tscans/2.nii\tPisa".encode("utf-16"),
    "windows": 'sep=;\n"SITE"; NAME ;SCAN\nZürich;"x";scans\\1.nii\nPisa; y\xa0;scans\\2.nii\n'.encode("cp1252"),
    "title": 'Study 7, by site\n\nNAME,SCAN,SITE,NOTE\nx,scans/1.nii,Zürich,"a, ""b""\nc"\ny,scans/2.nii,Pisa'.encode(),
}


def bright_count(seed):
    return str((scan_of(seed) > 50).sum())


def outcome(voxql, *columns):
    return [tuple(row[column] for column in columns) for row in rows_of(voxql.folder / "out")]


@pytest.fixture
def study(voxql, write_nifti):
    voxql.write(FROM_CELL)
    for seed in (1, 2):
        write_nifti(voxql.folder / f"study/scans/{seed}.nii", scan_of(seed))
        # The same path from the working directory must not be taken.
        write_nifti(voxql.folder / f"scans/{seed}.nii", scan_of(seed + 2))
    return lambda table, **options: batch(voxql, "--no-html", cases=voxql.write(table, "study/cases.csv"), **options)


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_table_is_read_as_spreadsheets_save_it(voxql, study, spelling):
    study(SPELLINGS[spelling])
    assert outcome(voxql, "case", "n", "site") == [("x", bright_count(1), "Zürich"), ("y", bright_count(2), "Pisa")]


def test_rows_without_a_name_are_numbered_and_bad_rows_fail_alone(voxql, study):
    table = f"SCAN,SITE\n{voxql.folder}/study/scans/2.nii,a\n\nscans/1.nii,b,c\n,d\nscans/1.nii,e\n"
    study(table, status=1)
    assert outcome(voxql, "case", "n") == [("1", bright_count(2)), ("2", ""), ("3", ""), ("4", bright_count(1))]
    assert "cases.csv:4: the row has 3 cells" in outcome(voxql, "error")[1][0]


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("NAME,SCAN\n", "no cases"),
        ('NAME,SCAN\nx,"scans/1.nii\ny,scans/2.nii\n', "cases.csv:2: a quote is never closed"),
        ("scan,SCAN\na,b\n", "two columns are named SCAN"),
        (b"PK\3\4\0\0\0", "save a workbook as CSV"),
        ("x,scans/1.nii\ny,scans/2.nii\n", "no row is a header"),
        ("a,scans/1.nii\nname,scan\nz,scans/2.nii\n", "cases.csv:2: the header is in doubt"),
        ("name,kind\nx,scan\ny,scan\n", "line 1 may be the header"),
        ("id,kind\n1,scan\n2,mask\n", "line 1 may be the header"),
        ("Name,Study 7\nname,age,sex\nx,50,F\n", "line 2 may be the header"),
    ],
)
def test_a_bad_table_is_refused(study, table, cause):
    assert cause in study(table, status=1).stderr


@pytest.mark.parametrize("title", ["", "Visits\n", "Study 7, by site\n", "Scan,,,\n,,,\n"])
@pytest.mark.parametrize("separator", ",;\t|")
def test_no_case_is_taken_for_the_header(voxql, study, title, separator):
    voxql.write('load scan = "$INPUTDIR/scans/$NAME.nii" print "n" volume(intensity(scan) >. 50)')
    study((title + "name,grade,smoker\n2,I,N\n1,inputdir,Name\n").replace(",", separator))
    assert outcome(voxql, "case", "n") == [("2", bright_count(2)), ("1", bright_count(1))]


def test_the_keys_of_an_import_tell_the_header(voxql, study):
    voxql.write(FROM_CELL, "analysis.imgql")
    voxql.write('import "analysis"')
    study("Scans\n\nscan,site\nscans/2.nii,a\n")
    assert outcome(voxql, "case", "n", "site") == [("1", bright_count(2), "a")]


def test_a_column_that_fits_only_the_start_of_a_word_is_named(voxql, study):
    voxql.write('print "v" "$IDflair $NAME"')
    assert "write ${ID}" in study("id,n\n7,8\n").stderr
    assert outcome(voxql, "v") == [("7flair 1",)]


def test_a_missing_column_is_named(voxql, study):
    assert '"$SITE" names no column' in study("NAME,PATH\nx,scans/1.nii\n", status=1).stderr
    (error,) = outcome(voxql, "error")[0]
    assert "$SCAN has no value" in error and "column" in error


def test_cases_that_all_load_one_file_get_a_warning(study):
    assert "the same files" in study("SCAN\nscans/1.nii\nscans/1.nii\n").stderr
    assert "the same files" not in study("SCAN\nscans/1.nii\nscans/2.nii\n").stderr


def test_an_endless_table_meets_the_limit(voxql):
    voxql.write(FROM_CELL)
    assert "limit of 268435456 bytes" in batch(voxql, cases="/dev/zero", status=1).stderr


def test_no_name_leaves_out_or_takes_the_place_of_another(voxql, study):
    voxql.write(FROM_CELL + ' save "m.nii" intensity(scan) >. 50')
    names = ["../up", "..", ".", "/abs", "a/b", "a_b", "a\\b", "results.csv", "index.html", ".voxql", "same", "same"]
    names += ["L" * 300 + "1", "L" * 300 + "2"]
    before = files_under(voxql.folder)
    process = study("NAME,SCAN,OUTPUTDIR\n" + "".join(f"{name},scans/1.nii,..\n" for name in names))
    assert outcome(voxql, "case") == [(name,) for name in names]
    assert "more than one case is named same" in process.stderr
    assert all(path.startswith("out/") for path in files_under(voxql.folder) - before - {"study/cases.csv"})
    assert len(list(voxql.folder.glob("out/*/m.nii"))) == len(names)
    assert (voxql.folder / "out/a_b/m.nii").exists()


def test_a_folder_of_images_gives_a_case_a_file(voxql, write_nifti):
    voxql.write(FROM_CELL.replace("$SCAN", "$FILE"))
    for seed, name in enumerate(["a.nii", "a.nii.gz", "b.1.NII", ".hidden.nii", "old/c.nii"]):
        write_nifti(voxql.folder / "cases" / name, scan_of(seed))
    voxql.write("notes", "cases/README.txt")
    batch(voxql, "--no-html")
    expected = [("a.nii", bright_count(0)), ("a.nii.gz", bright_count(1)), ("b.1", bright_count(2))]
    assert outcome(voxql, "case", "n") == expected


def test_output_folders_among_the_cases_are_no_cases(voxql, write_nifti):
    voxql.write('print "name" "$NAME"')
    make_cohort(voxql.folder / "cases", write_nifti, ["a", "b"])
    for out in ("cases/shards/0", "cases/results", "out"):
        batch(voxql, "--no-html", out=out)
    assert outcome(voxql, "name") == [("a",), ("b",)]


def test_a_name_need_not_be_utf8(voxql, write_nifti):
    voxql.write('load scan = "$FILE/scan.nii.gz" save "$NAME.nii" intensity(scan) >. 50')
    name = os.fsdecode(b"caf\xe9")
    make_cohort(voxql.folder / "cases", write_nifti, [name])
    batch(voxql)
    batch(voxql)
    assert outcome(voxql, "case") == [("café",)]
    assert summary_of(voxql.folder / "out")["cases"]["resumed"] == 1
    assert (voxql.folder / "out" / name / f"{name}.nii").exists()
