"""Random programs of lists, loops and choices on two grids and a series, against the same in Python.

A type is "number", "bool", ("mask", grid), ("image", grid) or ("list", type). A term is its text, and a function from
the values of the local names to its own.
"""

import itertools
import random

import numpy as np
import pytest
from scipy import ndimage

RNG = np.random.default_rng(3)
SERIES, OTHER = RNG.integers(0, 9, (3, 4, 5, 34)), RNG.integers(0, 9, (6, 11))
HEAD = """load series = "series.nii" load other = "other.nii"
let us0 = for f in frames(series) do intensity(f) let u0 = us0[0] let us1 = channels(other) let u1 = intensity(other)
"""
FRAMES = [list(SERIES), [OTHER]]
CUBES = [np.ones((3, 3, 3)), np.ones((3, 3))]


def regions(mask):
    labels, count = ndimage.label(mask, np.ones((3,) * mask.ndim))
    return [labels == k + 1 for k in range(count)]


def nonempty(items):
    return [items[0], *items[1:]]


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.names = (f"v{n}" for n in itertools.count())

    def any_type(self):
        grid = self.random.randrange(2)
        return self.random.choice(["number", "number", ("mask", grid), ("image", grid), ("list", "number")])

    def calls(self, kind):
        """Each is a format, what it does in Python, and the types of its arguments."""
        grid = kind[1] if kind[0] in ("mask", "image") else self.random.randrange(2)
        mask, image, numbers = ("mask", grid), ("image", grid), ("list", "number")
        nothing = np.zeros(FRAMES[grid][0].shape, bool)
        k = self.random.randrange(4)
        return {
            "number": [
                (str(k), lambda: k),
                ("({} + {})", lambda p, q: p + q, "number", "number"),
                ("volume({})", lambda a: int(a.sum()), mask),
                ("max({})", lambda u: int(u.max()), image),
                ("sum({}, {})", lambda u, a: int(u[a].sum()), image, mask),
                ("sum({})", sum, numbers),
                ("length({})", len, ("list", self.any_type())),
            ],
            "bool": [
                (str(k > 1).lower(), lambda: k > 1),
                ("({} > {})", lambda p, q: p > q, "number", "number"),
                ("any({})", any, ("list", "bool")),
                ("emptyB({})", lambda a: not a.any(), mask),
            ],
            mask: [
                (f"(u{grid} > {k + 4})", lambda: FRAMES[grid][0] > k + 4),
                ("({} > {})", lambda u, p: u > p, image, "number"),
                ("({} \\ {})", lambda a, b: a & ~b, mask, mask),
                ("near({})", lambda a: ndimage.binary_dilation(a, CUBES[grid]), mask),
                (f"(union({{}}) & (u{grid} >= 0))", lambda masks: np.any([nothing, *masks], 0), ("list", mask)),
            ],
            image: [
                (f"u{grid}", lambda: FRAMES[grid][0]),
                ("mask({}, {})", lambda u, a: u * a, image, mask),
                ("sum({})", lambda us: np.sum(nonempty(us), 0), ("list", image)),
                ("max({})", lambda us: np.max(nonempty(us), 0), ("list", image)),
            ],
            numbers: [
                (f"range({k})", lambda: list(range(k))),
                ("range(min({}, 4))", lambda n: list(range(min(n, 4))), "number"),
            ],
            ("list", ("mask", 1)): [
                ("regions(u1 > 7)", lambda: regions(OTHER > 7)),
                ("regions({})", regions, ("mask", 1)),
            ],
            ("list", image): [(f"us{grid}", lambda: FRAMES[grid])],
        }.get(kind) or [("[{}]", lambda item: [item], kind[1])]

    def call(self, form, function, kinds, depth, scope):
        terms = [self.term(kind, depth - 1, scope) for kind in kinds]
        return form.format(*(text for text, _ in terms)), lambda env: function(*(value(env) for _, value in terms))

    def binding(self, word, kind, depth, scope):
        name = next(self.names)
        bound = kind[1] if word == "filter" else self.any_type()
        head, given = self.term(bound if word == "let" else ("list", bound), depth - 1, scope)
        result = {"let": kind, "for": kind[1], "filter": "bool"}[word]
        body, value = self.term(result, depth - 1, [*scope, (name, bound)])
        if word == "let":
            return f"(let {name} = {head} in {body})", lambda env: value(env | {name: given(env)})
        text = f"({word} {name} in {head} do {body})"
        if word == "for":
            return text, lambda env: [value(env | {name: item}) for item in given(env)]
        return text, lambda env: [item for item in given(env) if value(env | {name: item})]

    def term(self, kind, depth, scope):
        names = [name for name, its in scope if its == kind]
        if names and (depth <= 0 or self.random.random() < 0.5):
            name = self.random.choice(names)
            return name, lambda env: env[name]
        ways = ["call"] * 4 + ["if", "item", "let"] + (["for"] * 6 + ["filter", "filter", "list"]) * (kind[0] == "list")
        way = self.random.choice(ways) if depth > 0 else "leaf"
        if way in ("let", "for", "filter"):
            return self.binding(way, kind, depth, scope)
        if way == "list":
            return self.call("([{}, {}])", lambda *items: list(items), [kind[1]] * 2, depth, scope)
        if way == "item":
            return self.call(
                "{}[min({}, 1)]", lambda items, k: items[min(k, 1)], [("list", kind), "number"], depth, scope
            )
        if way == "if":
            (t, test), (p, yes), (q, no) = (self.term(each, depth - 1, scope) for each in ("bool", kind, kind))
            return f"if({t}, {p}, {q})", lambda env: yes(env) if test(env) else no(env)
        form, function, *kinds = self.calls(kind)[0] if way == "leaf" else self.random.choice(self.calls(kind))
        return self.call(f"({form})", function, kinds, depth, scope)


def programs(seed, count):
    """Those without a bad index where it counts, with their values."""
    generator, found = Generator(seed), {}
    while len(found) < count:
        kind = generator.random.choice([("list", "number"), ("list", "bool"), ("list", ("list", "number"))])
        text, value = generator.term(kind, 5, [])
        try:
            found[text] = value({})
        except IndexError:
            continue
    return found


@pytest.mark.parametrize(
    "options", [["--no-optimize"], ["--no-optimize", "--memory-limit", "30k"], ["--repeat", "1"]], ids=" ".join
)
def test_random_programs_give_what_python_does(voxql, write_nifti, options):
    write_nifti(voxql.folder / "series.nii", SERIES.astype("u1"))
    write_nifti(voxql.folder / "other.nii", OTHER.astype("i2"))
    # Fusion compiles a kernel for each new formula.
    wanted = programs(1, 150 if "--no-optimize" in options else 60)
    report = voxql.report(HEAD + "".join(f'print "{text}" {text}\n' for text in wanted), *options)
    for printed, (text, value) in zip(report["prints"], wanted.items(), strict=True):
        assert printed["value"] == value, text
    assert (report["stats"]["bytes_spilled"] > 0) == ("--memory-limit" in options)
