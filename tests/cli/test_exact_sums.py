"""Sums have the bits that exact arithmetic gives, however the work is shared out."""

import math
from fractions import Fraction

import numpy as np
import pytest

SHAPE = (9, 61, 203)
SHARINGS = [{"POCL_MAX_PTHREAD_COUNT": 1}, {"POCL_MAX_PTHREAD_COUNT": 7}, {"VOXQL_KERNEL_SHAPE": "gpu"}]


def samples():
    rng = np.random.default_rng(10)
    signs = rng.choice([-1, 1], SHAPE)
    any_bits = rng.integers(0, 0x7F800000, SHAPE, "u4").view("f4") * signs
    cancelling = any_bits.copy()
    cancelling[4:8] = -cancelling[:4]
    cancelling[8] = 1e-45
    tie = np.zeros(SHAPE)
    tie[0, 0, :2] = 2.0**53, 1
    past_a_tie = tie.copy()
    past_a_tie[-1, -1, -1] = 1e-45
    floats = {
        "anybits": any_bits,
        "cancelling": cancelling,
        "denormal": rng.integers(0, 1 << 24, SHAPE, "u4").view("f4") * signs,
        "largest": np.full(SHAPE, -np.finfo("f4").max),
        "rising": np.geomspace(1e-44, 3e38, math.prod(SHAPE)).reshape(SHAPE),
        "noise": rng.standard_normal(SHAPE),
        "narrow": 1e30 * (1 + 2e-7 * rng.random(SHAPE)),
        "constant": np.full(SHAPE, 0.1),
        "windowtop": np.where(rng.random(SHAPE) < 0.01, 1, np.nextafter(np.float32(32), np.float32(0))),
        "tie": tie,
        "pastatie": past_a_tie,
    }
    whole = {"signed": rng.integers(-32768, 32768, SHAPE, "i2"), "full": np.full(SHAPE, 65535, "u2")}
    return {name: voxels.astype("f4") for name, voxels in floats.items()} | whole, rng.random(SHAPE) < 0.3


def moments(voxels):
    units = [int(value) for value in (voxels.astype("f8") * 2.0**149).ravel().tolist()]
    total = Fraction(sum(units), 2**149)
    mean = total / len(units)
    variance = Fraction(sum(unit * unit for unit in units), 2**298 * len(units)) - mean * mean
    return {"sum": float(total), "avg": float(mean), "std": math.sqrt(variance)}


@pytest.fixture(scope="module")
def exact(module_voxql, write_nifti):
    """A specification, and what it must print."""
    images, mask = samples()
    write_nifti(module_voxql.folder / "a.nii", mask)
    write_nifti(module_voxql.folder / "all.nii", np.ones(SHAPE, bool))
    lines, wanted = ['load a = "a.nii" load all = "all.nii"'], {}
    for name, voxels in images.items():
        write_nifti(module_voxql.folder / f"{name}.nii", voxels)
        lines.append(f'load {name} = "{name}.nii"')
        for region, inside in {"a": voxels[mask], "all": voxels}.items():
            for operator, value in moments(inside).items():
                call = f"{operator}(intensity({name}), intensity({region}) > 0)"
                lines.append(f'print "{call}" {call}')
                wanted[call] = value
    return "\n".join(lines), wanted


@pytest.mark.parametrize("sharing", SHARINGS, ids=str)
def test_sums_are_exact(module_voxql, exact, sharing):
    text, wanted = exact
    assert module_voxql.prints(text, env=sharing) == wanted


def test_filters_add_in_one_order(voxql, write_nifti):
    """One work-item adds up a voxel's whole window. The exact sums show a change in any voxel."""
    rng = np.random.default_rng(11)
    write_nifti(voxql.folder / "u.nii", (rng.standard_normal(SHAPE) * 10 ** rng.uniform(-3, 9, SHAPE)).astype("f4"))
    calls = ["gaussian(u, 2)", "meanFilter(u, 2)", "meanFilter(u, 20)", "haar(u)", "ihaar(u)", "gradient(u)"]
    text = 'load m = "u.nii" let u = intensity(m)' + "".join(f' print "{call}" sum({call}, tt)' for call in calls)
    first, *others = (voxql.prints(text, env=sharing) for sharing in SHARINGS)
    assert others == [first, first]
