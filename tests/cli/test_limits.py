"""Each limit's refusal. scripts/check-limits also times them, under a cap on memory."""

import pytest
from limit_cases import CASES, is_refusal, long_chain


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_a_refusal_gives_the_documented_limit(voxql, root, case):
    message = voxql.error(case.write(voxql.folder), *case.arguments)["message"]
    for path in voxql.folder.iterdir():
        path.unlink()
    assert is_refusal(case, message), message
    assert len(message) < 10_000
    assert f"| {case.limit:,} " in (root / "docs" / "limits.md").read_text()


def test_a_long_chain_of_lets_works(voxql):
    assert voxql.prints(long_chain(voxql.folder)) == {"v": 100_000}
