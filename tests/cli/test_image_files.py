"""Files that other programs wrote, from `load` to a printed number."""

import csv
import locale

import nibabel
import numpy as np
import PIL.Image
import pytest
import SimpleITK


@pytest.fixture
def study(voxql):
    """A folder with the series 3 and 4. Each has 24 voxels of 3 mm³, which hold 100 times its number."""
    folder = voxql.folder / "cases" / "study"
    folder.mkdir(parents=True)
    own_locale = locale.setlocale(locale.LC_ALL)
    writer = SimpleITK.ImageFileWriter()
    writer.KeepOriginalImageUIDOn()
    for number, description in ((3, "Native"), (4, "Venous phase")):
        for z in range(2):
            image = SimpleITK.GetImageFromArray(np.full((3, 4), 100 * number, "i2"))
            image.SetSpacing((0.5, 2))
            tags = {
                "0008|0060": "CT",
                "0008|103e": description,
                "0020|000d": "2.25.1",
                "0020|000e": f"2.25.1.{number}",
                "0020|0011": str(number),
                "0020|0013": str(z + 1),
                "0020|0032": f"0\\0\\{3 * z}",
                "0020|0037": "1\\0\\0\\0\\1\\0",
            }
            for tag, value in tags.items():
                image.SetMetaData(tag, value)
            writer.SetFileName(str(folder / f"{z}{number}.dcm"))
            writer.Execute(image)
    # The DICOM writer leaves the whole process in the C locale.
    locale.setlocale(locale.LC_ALL, own_locale)
    return folder


def test_a_load_chooses_one_series_of_a_folder(voxql, study):
    spec = 'load m = "cases/study{}"  print "top" max(intensity(m))  print "mm3" physicalVolume(intensity(m) > 0)'
    assert '#3 "Native" (CT, 2 files), #4 "Venous phase"' in voxql.error(spec.format(""))["message"]
    assert voxql.prints(spec.format("#3")) == {"top": 300, "mm3": 72}
    assert voxql.prints(spec.format("#venous phase")) == {"top": 400, "mm3": 72}


def test_a_table_of_cases_chooses_series(voxql, study):
    voxql.write('load m = "$SCAN"  load unused = "study#3"  print "top" max(intensity(m))')
    voxql.write("case,SCAN\na,study#3\nb,study#Venous phase\n", "cases/table.csv")
    log = voxql("batch", "spec.imgql", "--cases", "cases/table.csv", "--out", "out").stderr
    with (voxql.folder / "out/results.csv").open(newline="") as file:
        assert [float(row["top"]) for row in csv.DictReader(file)] == [300, 400]
    assert "there is no file" not in log + (voxql.folder / "out/summary.json").read_text()


def test_an_mgz_series_has_nibabels_voxels_and_place(voxql):
    voxels = np.arange(120, dtype="i4").reshape(5, 4, 3, 2)
    affine = np.array([[-0.5, 0, 0, 10], [0, 1.2, 2.4, -20], [0, -1.6, 1.8, 30], [0, 0, 0, 1]])
    nibabel.MGHImage(voxels, affine).to_filename(voxql.folder / "a.mgz")
    voxql(voxql.write('load m = "a.mgz"  save "b.nii" intensity(frames(m)[1])'))
    saved = nibabel.load(voxql.folder / "b.nii")
    assert np.array_equal(saved.dataobj, voxels[..., 1])
    assert np.allclose(saved.affine, affine, atol=1e-5)


@pytest.mark.parametrize(
    ("name", "options", "warned"),
    [
        ("a.jpg", {"dpi": (72, 72)}, True),
        ("a.tif", {"dpi": (300, 300)}, True),
        ("a.tif", {"resolution_unit": 3, "resolution": 28.35}, True),
        ("a.tif", {"resolution_unit": 3, "resolution": 10_000}, False),
        ("a.jpg", {}, False),
    ],
)
def test_a_print_resolution_gets_a_warning(voxql, name, options, warned):
    PIL.Image.new("L", (5, 4)).save(voxql.folder / name, **options)
    warnings = voxql.report(f'load m = "{name}"  print "top" max(intensity(m))')["warnings"]
    assert ["--spacing" in warning for warning in warnings] == [True] * warned
