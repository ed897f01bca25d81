"""Other packages' images agree with their files, and SimpleITK's and nibabel's keep their kind and their place."""

import nibabel
import numpy as np
import PIL.Image
import pytest
import SimpleITK as sitk
from scipy.spatial.transform import Rotation

import voxql

TEXT = """
let m = intensity(scan) >. 49
let d = pdt(m)
print "mm" physicalVolume(m)
print "far" max(d)
"""
TURN = Rotation.from_euler("xyz", [10, 20, 30], degrees=True).as_matrix()
AFFINE = nibabel.affines.from_matvec(TURN * [0.8, -1.25, 2.5], [10, -20, 30])


def placed(array, **options):
    image = sitk.GetImageFromArray(array, **options)
    axes = image.GetDimension()
    image.SetSpacing((0.5, 2, 3)[:axes])
    image.SetOrigin((10, -20, 30)[:axes])
    image.SetDirection(TURN.ravel() if axes == 3 else (0, -1, 1, 0))
    return image


def place_of(image):
    return image.GetSize(), image.GetSpacing(), image.GetOrigin(), image.GetDirection()


@pytest.mark.parametrize("part", [np.s_[:], np.s_[0], np.s_[:1], np.s_[:, :1]])
def test_simpleitk_comes_back_in_place(session, scan, part):
    image = placed(scan[part])
    for given in (image, session.upload(image)):
        mask, distance = session.run(TEXT, {"scan": given}, ["m", "d"]).images.values()
        assert (mask.GetPixelID(), distance.GetPixelID()) == (sitk.sitkUInt8, sitk.sitkFloat32)
        assert place_of(mask) == place_of(distance) == place_of(image)
        np.testing.assert_array_equal(sitk.GetArrayFromImage(mask), scan[part] > 49)


def test_simpleitk_geometry_reaches_the_engine(session, scan, tmp_path):
    image = placed(scan)
    result = session.run(TEXT + 'save "m.mha" m', {"scan": image, "atlas": scan}, "m", save_folder=tmp_path)
    assert result.prints["mm"] == 3 * (scan > 49).sum()
    assert place_of(result.images["m"]) == place_of(image)
    np.testing.assert_allclose(np.hstack(place_of(sitk.ReadImage(tmp_path / "m.mha"))), np.hstack(place_of(image)))


def test_simpleitk_colours(session):
    colours = np.random.default_rng(3).integers(0, 256, (4, 6, 3), np.uint8)
    images = session.run("let g = green(scan)", {"scan": placed(colours, isVector=True)}, ["g", "scan"]).images
    np.testing.assert_array_equal(sitk.GetArrayFromImage(images["g"]), colours[..., 1])
    np.testing.assert_array_equal(sitk.GetArrayFromImage(images["scan"]), colours)
    assert images["scan"].GetNumberOfComponentsPerPixel() == 3


@pytest.mark.parametrize("kind", [nibabel.Nifti1Image, nibabel.Nifti2Image, nibabel.MGHImage, nibabel.AnalyzeImage])
def test_nibabel_comes_back_in_place(session, scan, kind):
    image = kind(scan.T.copy(), AFFINE)
    result = session.run(TEXT, {"scan": image}, ["m", "d"])
    assert result.prints["mm"] == pytest.approx(2.5 * (scan > 49).sum())
    mask = result.images["m"]
    assert type(mask) is kind
    assert (mask.get_data_dtype(), result.images["d"].get_data_dtype().name) == (np.uint8, "float32")
    np.testing.assert_array_equal(mask.affine, image.affine)
    np.testing.assert_array_equal(mask.get_fdata(), scan.T > 49)


@pytest.mark.parametrize("part", [np.s_[:], np.s_[..., 0], np.s_[:1], np.s_[:, :1], np.s_[..., :1], np.s_[..., None]])
@pytest.mark.parametrize("unit", ["mm", "micron"])
def test_nibabel_agrees_with_its_file(session, scan, tmp_path, part, unit):
    stored = nibabel.Nifti1Image(scan.T[part], AFFINE)
    stored.header.set_slope_inter(2, -30)
    stored.header.set_xyzt_units(unit)
    stored.header["cal_max"] = 170
    stored.to_filename(tmp_path / "scan.nii")
    image = nibabel.load(tmp_path / "scan.nii")

    text = f'load scan = "{tmp_path}/scan.nii" {TEXT} save "{tmp_path}/$WHICH.nii" m'
    from_file = session.run(text, settings={"WHICH": "file"})
    from_memory = session.run(text, {"scan": image}, "m", settings={"WHICH": "memory"})
    assert from_memory.prints == from_file.prints
    affines = [nibabel.load(tmp_path / f"{which}.nii").affine for which in ("memory", "file")]
    np.testing.assert_allclose(*affines, rtol=1e-5)

    from_memory.images["m"].to_filename(tmp_path / "mask.nii")
    mask = nibabel.load(tmp_path / "mask.nii")
    np.testing.assert_array_equal(mask.get_fdata(), image.get_fdata() > 49)
    np.testing.assert_array_equal(mask.affine, image.affine)
    assert (mask.header.get_xyzt_units()[0], mask.header["cal_max"]) == (unit, 0)


def test_nibabel_colours(session):
    colours = np.random.default_rng(4).integers(0, 256, (6, 5, 4, 3), np.uint8)
    for data in (colours.view([(name, "u1") for name in "RGB"])[..., 0], colours[:, :, :, None].astype("f4")):
        images = session.run("let g = green(a)", {"a": nibabel.Nifti1Image(data, AFFINE)}, ["g", "a"]).images
        np.testing.assert_array_equal(images["g"].get_fdata(), colours[..., 1])
        np.testing.assert_array_equal(np.asarray(images["a"].dataobj), data, strict=True)


def test_a_time_series_is_refused(session):
    series = np.zeros((3, 4, 5, 6), np.int16)
    for image in (nibabel.Nifti1Image(series.T, AFFINE), sitk.GetImageFromArray(series, isVector=False)):
        with pytest.raises(voxql.Error, match="6x5x4x3"):
            session.run(TEXT, {"scan": image})


@pytest.mark.parametrize("imports", ["voxql, SimpleITK", "SimpleITK, voxql"])
def test_two_itks_in_one_process(python, imports):
    script = f"""
import {imports}
session = voxql.Session()
for kind in ("mha", "nrrd", "tif", "png"):
    SimpleITK.WriteImage(SimpleITK.Image(4, 3, SimpleITK.sitkUInt8) + 7, f"in.{{kind}}")
    session.run(f'load a = "in.{{kind}}"  save "out.{{kind}}" a')
    print(sum(SimpleITK.ReadImage(f"out.{{kind}}")))
"""
    process = python("-c", script)
    assert process.communicate() == ("84\n" * 4, "")
    assert process.returncode == 0


@pytest.mark.parametrize("mode", ["1", "L", "LA", "P", "RGB", "RGBA"])
def test_a_pillow_image_is_read_as_its_file_is(session, tmp_path, mode):
    picture = PIL.Image.fromarray(np.random.default_rng(0).integers(0, 256, (7, 35, 4), np.uint8)).convert(mode)
    picture.save(tmp_path / "a.png")
    text = f'load a = "{tmp_path}/a.png" let grey = intensity(a)'
    bound, loaded = (session.run(text, images, ["grey"]).images["grey"] for images in ({"a": picture}, {}))
    np.testing.assert_array_equal(bound, loaded, strict=True)
