"""What a notebook shows of a result."""

import base64
import io
import re

import nibabel
import numpy as np
import pytest
from PIL import Image

import voxql

BRIGHT = 'let u = intensity(scan)  let m = u >. 49  print "n" volume(m)'


def picture_of(html):
    return np.array(Image.open(io.BytesIO(base64.b64decode(re.search('base64,([^"]+)', html)[1]))))


def test_the_slice_with_the_most_mask_is_drawn_in_proportion(session):
    scan = np.broadcast_to(np.arange(10, dtype=np.int16), (6, 8, 10)).copy()
    scan[1, 2:5, 3:7] = scan[4, 0, 0] = 99
    html = session.run(BRIGHT, {"scan": voxql.Image(scan, spacing=(1, 2.5, 1))}, "m")._repr_html_()
    assert "z = 1" in html and "<th>n</th><td>13</td>" in html and "width:160px;height:320px" in html
    picture = picture_of(html)
    np.testing.assert_array_equal(np.ptp(picture, axis=-1) > 0, scan[1] > 49)
    assert picture[0, 0, 0] < picture[0, 9, 0]


@pytest.mark.parametrize("want", [[], ["m"], ["u"], ["scan", "m"]])
def test_every_kind_of_input_has_a_slice(session, scan, write_nifti, tmp_path, want):
    for images in ({"scan": scan}, {"scan": session.upload(scan)}, {"scan": scan[:1]}, {"scan": scan[0] * 0}, {}):
        text = f'load scan = "{write_nifti(tmp_path / "scan.nii", scan)}" {BRIGHT}'
        assert picture_of(session.run(text, images, want)._repr_html_()).shape == (7, 35, 3)


def test_a_table_is_shown_as_one(session):
    html = session.run('print "t" for k in range(25) do {"<k>" k}')._repr_html_()
    assert "<th>&lt;k&gt;</th></tr><tr><td>0</td>" in html and "5 more" in html


def test_each_label_has_a_colour(session):
    ids = np.array([[2**32 - 1, 0, 2**32 - 2, 2**32 - 1]])
    (row,) = picture_of(session.run("let l = labels(a)", {"a": ids}, "l")._repr_html_()).tolist()
    assert row[0] == row[3] != row[2] and row[1] == [0, 0, 0]


@pytest.mark.filterwarnings("ignore::voxql.VoxqlWarning")
def test_a_mask_is_drawn_over_an_input_of_its_own_grid_and_order(session):
    ramp, far = np.broadcast_to(np.arange(6, dtype="i2")[:, None, None], (6, 4, 3)), np.eye(4)
    far[0, 3] = 50
    b = nibabel.Nifti1Image(ramp, np.eye(4))
    images = {"far": nibabel.Nifti1Image(ramp[::-1], far), "b": b, "c": b.slicer[::-1]}
    text = "let u = resample(intensity(b), far)  let m = intensity(c) == 0"
    html = session.run(text, images, ["u", "m"])._repr_html_()
    row = picture_of(html)[0].astype(int)
    assert np.ptp(row[0]) > 0 and (np.diff(row[1:, 0]) > 0).all() and "on another grid: u" in html


def test_a_series_is_shown_by_its_first_frame(session, scan):
    text = "let each = for f in frames(s) do intensity(f) > 49"
    html = session.run(text, {"s": voxql.Image(scan, frames=True)}, "each")._repr_html_()
    np.testing.assert_array_equal(np.ptp(picture_of(html), axis=-1) > 0, scan[0] > 49)
    assert "each, frame 0 of 5" in html


def test_labels_stay_text(session):
    result = session.run('print "<img src=x>" "</td>&"  print "$A" "$1 or $2"', settings={"A": "\udce9"})
    html = result._repr_html_().encode().decode()
    assert "&lt;img src=x&gt;" in html and "&lt;/td&gt;&amp;" in html and "<img" not in html and "$1" not in html
