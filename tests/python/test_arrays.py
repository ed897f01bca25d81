"""NumPy arrays in and out."""

import gc
import re
import tracemalloc

import numpy as np
import pytest
from scipy import ndimage

import voxql

BRIGHT = 'let u = intensity(scan)  let m = u >. 49  print "n" volume(m)'
REACH = 'let d = pdt(intensity(scan) >. 49)  print "far" max(d)'


def check_bright(session, array):
    before = np.array(array)
    result = session.run(BRIGHT, images={"scan": array}, want=["m"])
    np.testing.assert_array_equal(result.images["m"], before > 49, strict=True)
    assert result.prints == {"n": (before > 49).sum()}
    np.testing.assert_array_equal(array, before)


@pytest.mark.parametrize("dtype", [*np.typecodes["Integer"], *"BHILQ", *np.typecodes["Float"], ">i2", ">f2", ">f8"])
def test_every_real_type(session, scan, dtype):
    check_bright(session, scan.astype(dtype))


def test_bools_are_zero_and_one_whatever_their_bytes(session, scan):
    for mask in (scan > 49, ((scan > 49) * 255).astype("u1").view(bool)):
        result = session.run("let u = intensity(scan)", {"scan": mask}, "u")
        np.testing.assert_array_equal(result.images["u"], (scan > 49).astype("f4"), strict=True)


def unaligned(array):
    return np.frombuffer(b"\0" + array.tobytes(), array.dtype, offset=1).reshape(array.shape)


@pytest.mark.parametrize(
    "arrange",
    [
        np.asfortranarray,
        unaligned,
        lambda a: a[::-1, 1::2, ::-3],
        lambda a: a.transpose(1, 2, 0),
        lambda a: np.broadcast_to(a[0, 0], (3, 4, 35)),
        lambda a: np.rec.fromarrays([a.astype("u1"), a])["f1"],
        lambda a: a[2],
        lambda a: a[:, 3].T,
        lambda a: a[:1],
        lambda a: a[:, :1],
        lambda a: a[:, :, :1],
        lambda a: a[:1, :, :1],
        lambda a: a[:1, :1, :1],
        lambda a: a[0, :1],
        lambda a: np.ma.masked_array(a),
    ],
)
def test_every_layout_and_shape(session, scan, arrange):
    check_bright(session, arrange(scan))


def test_the_last_index_is_x(session, scan):
    result = session.run("let i = x  let j = y  let k = z", {"scan": scan}, ["k", "j", "i"])
    np.testing.assert_array_equal([result.images[name] for name in "kji"], np.indices(scan.shape))


def test_a_contiguous_array_is_not_copied(session):
    array = np.zeros((32, 128, 128), np.int16)
    array.flags.writeable = False
    tracemalloc.start()
    try:
        session.run(BRIGHT, {"scan": array}, "m")
        assert tracemalloc.get_traced_memory()[1] < array.nbytes / 4
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("shape", [(5, 7, 9), (1, 7, 9), (5, 1, 9), (5, 7, 1)])
@pytest.mark.parametrize("spacing", [(0.5, 2, 4), {"z": 4, "y": 2, "x": 0.5}, np.array([0.5, 2, 4])])
def test_spacing_is_x_first(session, shape, spacing):
    point = np.zeros(shape, np.int16)
    point[0, 0, 0] = 99
    expected = ndimage.distance_transform_edt(point == 0, sampling=(4, 2, 0.5))
    for image, whole_run in ((voxql.Image(point, spacing=spacing), None), (point, spacing)):
        result = session.run(REACH, {"scan": image}, "d", spacing=whole_run)
        np.testing.assert_allclose(result.images["d"], expected, rtol=1e-6)


def test_spacing_in_2d_and_as_one_number(session):
    text = 'print "area" physicalVolume(tt)'
    for spacing, area in (((0.5, 3), 9), ({"x": 2, "y": 2}, 24), (2, 24)):
        assert session.run(text, {"scan": voxql.Image(np.ones((2, 3)), spacing=spacing)}).prints["area"] == area
        assert session.run(text, {"scan": np.ones((2, 3))}, spacing=spacing).prints["area"] == area


def test_a_bare_array_takes_the_spacing_of_the_others(session, scan):
    images = {"scan": voxql.Image(scan, spacing=(1, 2, 3)), "atlas": scan}
    result = session.run('print "mm" physicalVolume(intensity(atlas) >. 49)', images)
    assert result.prints["mm"] == 6 * (scan > 49).sum()
    assert result.warnings == []


@pytest.mark.parametrize("shape", [(6, 5, 3), (2, 6, 5, 4)])
def test_colour_channels(session, shape):
    colours = np.random.default_rng(2).integers(0, 256, shape, np.uint8)
    text = "let g = green(photo)  let swapped = rgb(blue(photo), g, red(photo))"
    result = session.run(text, {"photo": voxql.Image(colours, channels=True)}, ["g", "swapped", "photo"])
    np.testing.assert_array_equal(result.images["g"], colours[..., 1])
    np.testing.assert_array_equal(result.images["swapped"], colours[..., 2::-1])
    np.testing.assert_array_equal(result.images["photo"], colours, strict=True)


def test_results_are_the_callers_own(scan):
    text, wanted = BRIGHT + "  let same = m", ["scan", "u", "m", "same"]
    original = scan.copy()
    session = voxql.Session()
    for image in (scan, session.upload(scan)):
        for _ in range(2):
            images = session.run(text, {"scan": image}, wanted).images
            for name, expected in zip(wanted, (original, original, original > 49, original > 49), strict=True):
                np.testing.assert_array_equal(images[name], expected)
                images[name][...] = 0
    np.testing.assert_array_equal(scan, original)

    mask = session.run(BRIGHT, {"scan": scan}, "m").images["m"]
    del session, image, images
    gc.collect()
    np.testing.assert_array_equal(mask, scan > 49)


@pytest.mark.parametrize(
    ("image", "words"),
    [
        (np.zeros((3, 3), complex), "complex"),
        (np.array([["a"]]), "real numbers"),
        (np.zeros((2, 2), object), "object"),
        (np.zeros(4), r"shape is \(4,\)"),
        (np.zeros((2, 3, 4, 3)), "channels=True"),
        (np.zeros((0, 3)), "no voxels"),
        (np.ma.masked_equal(np.eye(2), 1), "filled"),
        ([[1, 2], [3]], "not an array"),
        ("scan.nii", "not str"),
        (None, "not NoneType"),
        (np.broadcast_to(np.uint8(0), (10**5,) * 3), "limit"),
        (voxql.Image(np.zeros((2, 2, 5)), channels=True), "1 to 4 channels"),
        (voxql.Image(np.zeros((2, 2, 2)), spacing=(1, 1)), "x, y and z"),
        *((voxql.Image(np.eye(2), spacing=bad), "spacing") for bad in ((1, 0), (1, np.nan), [1], "12", {"x": 1})),
    ],
)
def test_a_bad_image_is_named(session, image, words):
    with pytest.raises(voxql.Error, match=f'"scan".*{words}'):
        session.run(BRIGHT, {"scan": image})


@pytest.mark.parametrize("shape", [(1, 5, 7, 9), (3, 5, 7, 9), (6, 5, 7, 9), (3, 7, 9), (1, 2, 5, 7, 9)])
def test_the_advice_on_a_channel_first_array_works(session, shape):
    array = np.random.default_rng(5).integers(0, 100, shape, np.uint8)
    with pytest.raises(voxql.Error) as refusal:
        session.run(BRIGHT, {"scan": voxql.Image(array, spacing=2, channels=len(shape) == 3)})
    ways = re.findall("first.*?`(.*?)`", str(refusal.value))
    assert len(ways) == (2 if shape[0] == 3 else 1)
    for way in ways:
        image = eval(way, {"voxql": voxql, "numpy": np, "array": array})
        result = session.run('let r = red(scan)  print "mm" physicalVolume(tt)', {"scan": image}, "r")
        first = array[0, 0] if len(shape) == 5 else array[0]
        np.testing.assert_array_equal(result.images["r"], first)
        assert result.prints["mm"] == first.size * 2**first.ndim


def test_two_sizes_are_both_named(session):
    with pytest.raises(voxql.Error, match="(?s)(?=.*3x2)(?=.*2x3)"):
        session.run('print "n" max(intensity(a) + intensity(b))', {"a": np.ones((2, 3)), "b": np.ones((3, 2))})
