"""A specification as editors save it gives what a clean one gives."""

import codecs

import pytest

CLEAN = (
    '// Größe in mm³, 脳\nload scan = "données/é 脳.nii"\nlet m = intensity(scan) >. 4 // über\nprint "é" volume(m)\n'
)
CRLF = CLEAN.replace("\n", "\r\n")
SPELLINGS = {
    "clean": CLEAN.encode(),
    "crlf": CRLF.encode(),
    "cr": CLEAN.replace("\n", "\r").encode(),
    "byte-order mark": codecs.BOM_UTF8 + CRLF.encode(),
    "utf-16 le": codecs.BOM_UTF16_LE + CRLF.encode("utf-16-le"),
    "utf-16 be": codecs.BOM_UTF16_BE + CLEAN.encode("utf-16-be"),
    "tabs": CLEAN.replace(" = ", "\t=\t").replace("\nlet ", "\n\tlet\t").encode(),
    "no last newline": CLEAN.rstrip().encode(),
    "a comment with no last newline": (CLEAN + "// end").encode(),
    "a comment in Latin-1": "// Größe\n".encode("latin-1") + CLEAN.encode(),
    "no-break spaces": CLEAN.replace(" = ", "\u00a0=\u00a0").encode(),
}


@pytest.fixture(autouse=True)
def scan_with_accents(voxql, scan):
    (voxql.folder / "données").mkdir()
    (voxql.folder / "scan.nii").rename(voxql.folder / "données" / "é 脳.nii")


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_spelling(voxql, spelling):
    assert voxql.prints(SPELLINGS[spelling]) == {"é": 100}
    voxql.write(SPELLINGS[spelling], "imported.imgql")
    assert voxql.prints('import "imported" print "again" volume(m)')["again"] == 100


@pytest.mark.parametrize("spelling", ["crlf", "byte-order mark", "utf-16 le"])
def test_an_error_has_the_same_place(voxql, spelling):
    encoding = "utf-16-le" if "16" in spelling else "utf-8"
    wrong = SPELLINGS[spelling].replace("volume".encode(encoding), "volum".encode(encoding))
    assert voxql.error(wrong) == voxql.error(CLEAN.replace("volume", "volum"))


def test_curly_quotes_work_or_are_named(voxql):
    report = voxql.report(CLEAN.replace('"é"', "“é”"), status=None)
    if report["status"] == "ok":
        assert report["prints"] == [{"label": "é", "type": "number", "value": 100}]
    else:
        assert "curly" in report["error"]["message"]
