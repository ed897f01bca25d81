"""Lists, tables, masks, label maps, series and channels, in and out."""

import json
import pickle

import jsonschema
import nibabel
import numpy as np
import pandas
import pytest
from scipy import ndimage

import voxql


def test_a_table_is_a_list_of_dicts(session, scan, root):
    text = 'print "t" for r in regions(m) do {"n" volume(r), "odd" 0 / 0, "big" volume(r) > 1, "\\" "é"}'
    text += ' print "r" {"a" -0} print "l" [[[true]], [[false, true]]] print "e" [[1], []]'
    result = session.run(text, {"m": voxql.Mask(scan > 95)})
    sizes = np.bincount(ndimage.label(scan > 95, np.ones((3, 3, 3)))[0].ravel())[1:].astype(float)
    wanted = pandas.DataFrame({"n": sizes, "odd": np.nan, "big": sizes > 1, "\\": "é"})
    pandas.testing.assert_frame_equal(pandas.DataFrame(pickle.loads(pickle.dumps(result)).prints["t"]), wanted)
    others = [{"a": 0}, [[[True]], [[False, True]]], [[1], []]]
    assert list(result.prints.values())[1:] == others == [one["value"] for one in result.report["prints"][1:]]
    assert result.report["prints"][0]["value"] == wanted.assign(odd="nan").to_dict("records")
    jsonschema.validate(result.report, json.loads((root / "docs/report.schema.json").read_text()))


def test_a_mask_is_bound_as_one_and_a_bool_array_as_a_model(session, scan):
    inside, text = scan > 49, 'let intensity(p) = 0  let out = !m  print "mm3" physicalVolume(m)'
    affine = np.diag([1, 1, 2, 1])
    for mask in (
        voxql.Mask(inside, spacing=(1, 1, 2)),
        voxql.Mask(inside * -3.0, spacing=(1, 2, 1)),
        voxql.Mask(nibabel.Nifti1Image(inside.T.astype("u1") * 255, affine)),
    ):
        for given in (mask, session.upload(mask)):
            assert voxql.check(text, images={"m": given}).prints == ["mm3"]
            result = session.run(text, {"m": given}, "out")
            assert result.prints["mm3"] == 2 * inside.sum()
    np.testing.assert_array_equal(result.images["out"].get_fdata().T, ~inside)
    with pytest.raises(voxql.Error, match="model"):
        session.run(text, {"m": inside})
    for bad, words in ((scan / 100, "threshold"), (voxql.Image(scan, frames=True), "one frame")):
        with pytest.raises(voxql.Error, match=f'"m".*{words}'):
            session.run(text, {"m": voxql.Mask(bad)})


@pytest.mark.parametrize(("top", "dtype"), [(255, "u1"), (256, "u2"), (2**32 - 1, "u4")])
@pytest.mark.parametrize("given", ["i8", "f8"])
def test_a_label_map_comes_back_exactly(session, top, dtype, given):
    ids = np.array([[0, top], [top - 1, 3]], given)
    for image in (ids, session.upload(ids)):
        made = session.run("let l = labels(a)", {"a": image}, "l").images["l"]
        np.testing.assert_array_equal(made, ids.astype(dtype), strict=True)


@pytest.mark.parametrize("shape", [(4, 3, 5, 6), (4, 5, 6), (1, 3, 5, 6), (4, 1, 5, 6)])
def test_an_array_as_a_series(session, shape):
    series = np.random.default_rng(1).integers(0, 100, shape, np.int16)
    text = 'let each = for f in frames(s) do intensity(f) > 49  print "n" for m in each do volume(m)'
    image = voxql.Image(series, frames=True)
    for given in (image, session.upload(image)):
        result = session.run(text, {"s": given}, "each")
        np.testing.assert_array_equal(result.images["each"], series > 49, strict=True)
        assert result.prints["n"] == [(frame > 49).sum() for frame in series]


@pytest.mark.parametrize("shape", [(3, 4, 5, 6), (14, 4, 5, 6), (3, 5, 6)])
@pytest.mark.parametrize("where", ["first", "last"])
def test_a_networks_channels(session, shape, where):
    scores = np.random.default_rng(2).random(shape, np.float32)
    array = scores if where == "first" else np.moveaxis(scores, 0, -1)
    image = voxql.Image(array, channels=where)
    for given in (image, session.upload(image)):
        images = session.run("let top = max(channels(net))", {"net": given}, ["top", "net"]).images
        np.testing.assert_array_equal(images["top"], scores.max(axis=0), strict=True)
        np.testing.assert_array_equal(images["net"], array, strict=True)
        with pytest.raises(voxql.Error, match="channels"):
            session.run('print "n" max(intensity(net))', {"net": given})


def test_a_series_with_channels(session):
    array = np.random.default_rng(3).random((2, 5, 3, 4, 6), np.float32)
    text = "let last = for f in frames(s) do channels(f)[4]"
    images = session.run(text, {"s": voxql.Image(array, frames=True, channels="first")}, ["last", "s"]).images
    np.testing.assert_array_equal(images["last"], array[:, 4])
    np.testing.assert_array_equal(images["s"], array)


def test_arrays_of_two_sizes_keep_their_shapes(session, scan):
    text = "let p = intensity(a) > 49  let q = intensity(b) > 49"
    images = session.run(text, {"a": scan, "b": scan[:, :1]}, ["p", "q"]).images
    np.testing.assert_array_equal(images["p"], scan > 49, strict=True)
    np.testing.assert_array_equal(images["q"], scan[:, :1] > 49, strict=True)
