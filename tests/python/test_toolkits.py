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


@pytest.mark.parametrize("uploaded", [False, True])
def test_a_4d_image_is_a_series(session, uploaded):
    series = np.random.default_rng(6).integers(0, 100, (3, 4, 5, 6), np.int16)
    in_time = sitk.JoinSeries([placed(frame) for frame in series], 0, 2.5)
    text = "let each = for f in frames(s) do intensity(f) > 49  let peak = max(for f in frames(s) do intensity(f))"
    for image, voxels_of, same_place in (
        (nibabel.Nifti1Image(series.T, AFFINE), lambda a: a.get_fdata().T, lambda a: np.allclose(a.affine, AFFINE)),
        (in_time, sitk.GetArrayFromImage, lambda a: place_of(a) in (place_of(in_time), place_of(in_time[..., 0]))),
    ):
        given = {"s": session.upload(image) if uploaded else image}
        images = session.run(text, given, ["each", "peak", "s"]).images.values()
        for made, wanted in zip(images, (series > 49, series.max(axis=0), series), strict=True):
            np.testing.assert_array_equal(voxels_of(made), wanted)
            assert same_place(made)
        with pytest.raises(voxql.Error, match="frames"):
            session.run('print "n" max(intensity(s))', given)


@pytest.mark.parametrize("codes", [(0, 0), (0, 1), (4, 0), (4, 1)])
@pytest.mark.parametrize("uploaded", [False, True])
@pytest.mark.filterwarnings("ignore::voxql.VoxqlWarning")
def test_nibabel_has_the_forms_of_its_file(session, scan, tmp_path, codes, uploaded):
    stored = nibabel.Nifti1Image(scan.T, None)
    stored.set_qform(np.diag([0.8, 1.25, 2.5, 1]), codes[1])
    stored.set_sform(AFFINE, codes[0])
    stored.to_filename(tmp_path / "scan.nii")
    image = nibabel.load(tmp_path / "scan.nii")
    given = {"scan": session.upload(image) if uploaded else image}
    text = f'load scan = "{tmp_path}/scan.nii" {TEXT} save "{tmp_path}/$WHICH.nii" m'
    from_file = session.run(text, settings={"WHICH": "file"})
    from_memory = session.run(text, given, "m", settings={"WHICH": "memory"})
    assert (tmp_path / "memory.nii").read_bytes() == (tmp_path / "file.nii").read_bytes()
    assert len(from_memory.report["warnings"]) == len(from_file.warnings) == (codes == (4, 1))
    header = from_memory.images["m"].header
    assert (header["sform_code"], header["qform_code"]) == codes
    if codes == (0, 0):
        with pytest.raises(voxql.Error, match="no place"):
            session.run("let r = resample(scan, other)", given | {"other": placed(scan)}, "r")


def at_the_origin(toolkit, array, step=1, flipped=False):
    """Its first voxel is at 0 and its axes are LPS, but it may be stored from its other end."""
    if toolkit == "SimpleITK":
        image = sitk.GetImageFromArray(array)
        image.SetSpacing([step] * 3)
        return sitk.DICOMOrient(image, "RPS") if flipped else image
    image = nibabel.Nifti1Image(array.T, np.diag([-step, -step, step, 1]))
    return image.slicer[::-1] if flipped else image


def affine_and_voxels(image):
    if isinstance(image, nibabel.Nifti1Image):
        return image.affine, np.asarray(image.dataobj).T
    matrix = np.reshape(image.GetDirection(), (3, 3)) * image.GetSpacing()
    return np.diag([-1, -1, 1, 1]) @ nibabel.affines.from_matvec(matrix, image.GetOrigin()), sitk.GetArrayFromImage(
        image
    )


@pytest.mark.parametrize("toolkit", ["SimpleITK", "nibabel"])
@pytest.mark.parametrize("files", ["", "a", "c"])
def test_each_result_comes_back_on_its_own_grid(session, scan, tmp_path, toolkit, files):
    atlas = np.random.default_rng(7).choice([0, 300, 2**32 - 1], (3, 4, 18)).astype("u4")
    parts = {"a": (scan,), "b": ((scan > 49).astype("u1"), 1, True), "c": (atlas, 2)}
    text = "".join(f'load {name} = "{tmp_path}/{name}.nii"\n' for name in parts)
    for name in files:
        at_the_origin("nibabel", *parts[name]).to_filename(tmp_path / f"{name}.nii")
    images = {name: at_the_origin(toolkit, *parts[name]) for name in parts if name not in files}
    text += "let m = intensity(b) > 0  let coarse = labels(c)  let small = resample(intensity(a), c)"
    with pytest.warns(voxql.VoxqlWarning, match="RPS"):
        made = session.run(text, images, ["m", "coarse", "small"]).images
    for name, step, voxels in (("m", 1, scan > 49), ("coarse", 2, atlas), ("small", 2, scan[::2, ::2, ::2])):
        assert type(made[name]) is type(images["b"])
        affine, found = affine_and_voxels(made[name])
        np.testing.assert_allclose(affine, np.diag([-step, -step, step, 1]))
        np.testing.assert_array_equal(found, voxels)


def test_vectors_of_any_length_are_channels(session):
    scores = np.random.default_rng(8).random((3, 4, 5, 6), np.float32)
    for image in (
        placed(scores, isVector=True),
        nibabel.Nifti1Image(np.moveaxis(scores.T, 0, -1)[:, :, :, None], AFFINE),
    ):
        result = session.run("let last = channels(net)[5]", {"net": image}, "last")
        np.testing.assert_array_equal(affine_and_voxels(result.images["last"])[1], scores[..., 5])


def test_a_pillow_palette_gives_its_indices_as_labels(session):
    picture = PIL.Image.fromarray(np.array([[0, 2], [1, 2]], np.uint8)).convert("P")
    picture.putpalette([0, 0, 0, 200, 0, 0, 0, 90, 0])
    assert session.run("let l = labels(a)", {"a": picture}, "l").images["l"].tolist() == [[0, 2], [1, 2]]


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
