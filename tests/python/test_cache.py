"""One long session under a tight memory limit gives what a fresh one does, and does not grow.

VOXQL_CACHE_SEEDS=N tries N seeds, with a fresh session for every edit.
"""

import os
import random
import resource
from pathlib import Path

import numpy as np
import pytest

import voxql

SEEDS = int(os.environ.get("VOXQL_CACHE_SEEDS", 0))
EDITS = 300
SHAPES = [(12, 20, 33), (20, 12, 33), (240, 33)]
# Room for about a dozen number images.
LIMIT = 800_000

SOURCES = ["intensity(scan)", "intensity(other)", "intensity(kept)", "intensity(disk)"]
MASKS = ["near({0})", "maxvol({0})", "fillHoles({0})", "through({0}, {1})", "dilate({0}, radius)", "shape({1})", "{1}"]
NUMBERS = ["dt({0})", "pdt({1})", "percentiles({2}, {0}, tie)", "lcc({1})", "maxFilter({2}, 1)"]
CHOICES = {
    "first": SOURCES,
    "second": SOURCES,
    "c": [mask.format("a", "b") for mask in MASKS],
    "d": [mask.format("b", "c") for mask in MASKS],
    "u": [number.format("c", "d", "first") for number in NUMBERS],
    "v": [number.format("d", "a", "second") for number in NUMBERS],
}
TEXT = """
load scan = "unused.nii"
load disk = "{folder}/$FILE"
import "{folder}/shape.imgql"
let level = 80  let radius = 1  let tie = 0
let first = {first}  let second = {second}
let a = first >. level  let b = second >. {typed}
let c = {c}  let d = {d}  let u = {u}  let v = {v}
print "$FILE" volume(c)  print "mm" physicalVolume(d)  print "u" max(u)  print "v" avg(v, c)
"""


class Study:
    """All that a run depends on, with one method for each way to change it."""

    def __init__(self, seed, folder, write_nifti, session):
        self.random, self.voxels = random.Random(seed), np.random.default_rng(seed)
        self.folder, self.write_nifti, self.session = folder, write_nifti, session
        self.parts = {name: self.random.choice(options) for name, options in CHOICES.items()} | {"typed": 90}
        self.options = {"lets": {"level": 80}, "settings": {"FILE": "a.nii"}, "want": ["a"]}
        self.spacing = None
        self.arrays = {name: self.noise(SHAPES[0]) for name in ("scan", "other", "kept", "a.nii", "b.nii")}
        self.edit_shape()
        self.edit_import()

    def noise(self, shape=None):
        return self.voxels.integers(0, 100, shape or self.arrays["scan"].shape, np.int16)

    def write(self, name, steps=(1, 1, 1)):
        """In place, with the size and the time that the file had."""
        path = self.write_nifti(self.folder / name, self.arrays[name], steps)
        os.utime(path, ns=(0, 0))

    def edit_formula(self):
        name = self.random.choice(list(CHOICES))
        self.parts[name] = self.random.choice(CHOICES[name])

    def edit_literal(self):
        self.parts["typed"] = self.random.choice([70, 90, 90.5, 97])

    def edit_let(self):
        name, values = self.random.choice([("level", [60, 80, 95]), ("radius", [1, 2, 3.5]), ("tie", [0, 0.5])])
        self.options["lets"][name] = self.random.choice(values)

    def edit_setting(self):
        self.options["settings"]["FILE"] = self.random.choice(["a.nii", "b.nii"])

    def edit_wanted(self):
        self.options["want"] = ["a", *self.random.sample("bcduv", self.random.randrange(3))]

    def edit_import(self):
        (self.folder / "shape.imgql").write_text(f"let shape(m) = {self.random.choice('NI')} m")

    def edit_voxel_in_place(self):
        name = self.random.choice(["scan", "other", "a.nii", "b.nii"])
        array = self.arrays[name].reshape(-1)
        place = self.random.choice([0, -1, self.random.randrange(array.size)])
        array[place] = 0 if array[place] > 50 else 99
        if name.endswith(".nii"):
            self.write(name)

    def edit_order_in_place(self):
        """Keeps every sum of the voxels."""
        array = self.arrays[self.random.choice(["scan", "other"])]
        array[[0, 1]] = array[[1, 0]]

    def edit_array(self):
        self.arrays[self.random.choice(["scan", "other"])] = self.noise()

    def edit_names(self):
        self.arrays["scan"], self.arrays["other"] = self.arrays["other"], self.arrays["scan"]

    def edit_handle(self):
        self.arrays["kept"] = self.noise()
        self.handle = self.session.upload(self.arrays["kept"])

    def edit_shape(self):
        """The same bytes on another grid."""
        shape = self.random.choice(SHAPES)
        self.arrays = {name: array.reshape(shape) for name, array in self.arrays.items()}
        self.handle = self.session.upload(self.arrays["kept"])
        self.write("a.nii")
        self.write("b.nii")

    def edit_image_spacing(self):
        self.spacing = self.random.choice([None, (1, 1, 2), (0.5, 1, 1)])

    def edit_run_spacing(self):
        self.options["spacing"] = self.random.choice([None, None, (1, 2, 1), (2, 2, 2)])

    def edit_after_error(self):
        with pytest.raises(voxql.Cancelled):
            self.run(self.session, self.handle, progress=lambda done, total: False)

    def edit(self):
        name = self.random.choice([name for name in dir(self) if name.startswith("edit_")] + ["edit_formula"] * 4)
        getattr(self, name)()
        return name

    def run(self, session, kept, **options):
        images = {name: voxql.Image(self.arrays[name], spacing=self.spacing) for name in ("scan", "other")}
        text = TEXT.format(folder=self.folder, **self.parts)
        return session.run(text, images | {"kept": kept}, **self.options, **options)

    def first_mask(self):
        name = self.parts["first"].removeprefix("intensity(").removesuffix(")")
        return self.arrays[self.options["settings"]["FILE"] if name == "disk" else name] > self.options["lets"]["level"]


@pytest.mark.parametrize("seed", range(SEEDS or 1))
def test_random_edits_never_give_a_stale_result(seed, tmp_path, write_nifti):
    session = voxql.Session(memory_limit=LIMIT)
    study = Study(seed, tmp_path, write_nifti, session)
    hits = most_held = 0
    for step in range(EDITS):
        where = f"edit {step}, {study.edit()}: {study.parts} {study.options}"
        # A session takes long to load its kernels, so one that caches nothing stands in for a hundred fresh ones.
        if SEEDS or step % 100 == 0:
            fresh = voxql.Session(cache_results=False)
        kept = voxql.Image(study.arrays["kept"], spacing=1)
        result, expected = study.run(session, study.handle), study.run(fresh, kept)
        np.testing.assert_equal(result.prints, expected.prints, where)
        np.testing.assert_equal(result.images, expected.images, where)
        np.testing.assert_array_equal(result.images["a"], study.first_mask(), where)
        assert result.report["inputs"] == expected.report["inputs"], where
        assert result.report["stats"]["peak_device_bytes"] <= LIMIT and session.device_bytes <= LIMIT, where
        assert expected.report["stats"]["cache_hits"] == 0
        hits += result.report["stats"]["cache_hits"]
        most_held = max(most_held, session.device_bytes)
    assert hits > EDITS / 2 and most_held > LIMIT / 2


def test_a_new_threshold_runs_only_what_depends_on_it(scan):
    text = 'let level = 1  print "n" volume(percentiles(intensity(scan), maxvol(intensity(scan) >. 9), 0) >. level)'
    session = voxql.Session()
    first, second = (session.run(text, {"scan": scan}, lets={"level": level}).report["stats"] for level in (0.5, 0.6))
    assert second["cache_hits"] > 0 and second["launches"] < first["launches"] / 2


def resident_bytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize()


def test_memory_stays_level_over_10000_runs():
    session = voxql.Session(memory_limit=LIMIT)
    scan = np.zeros((8, 32), np.int16)
    host, device = [], []
    for run in range(10_000):
        scan[0, 0] = run
        image = session.upload(scan) if run % 10 == 0 else scan
        text = f'let m = intensity(scan) >. {run - 0.5}  print "run {run}" volume(m)'
        assert session.run(text, {"scan": image}, "m").images["m"][0, 0]
        if run % 100 == 0:
            with pytest.raises(voxql.Error):
                session.run(text + " oops", {"scan": image})
            host.append(resident_bytes())
            device.append(session.device_bytes)
    assert max(device) <= LIMIT
    # The first fifth fills the cache. This bound is 128 bytes a run.
    assert min(host[-10:]) - max(host[10:20]) < 2**20
