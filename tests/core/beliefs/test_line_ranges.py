"""Ranges of lines, as `git blame -L` takes them."""

import pytest

from gitmemory.core.base.errors import UsageError
from gitmemory.core.beliefs.line_ranges import resolve_line_range

TEXT = "# Shop\n## Kiln\n- Clay, in/out\n## Van\n- Parcels\n"


@pytest.mark.parametrize(
    ("given", "lines"),
    [
        ("/Kiln/", (2, 5)),
        ("/Kiln/,+2", (2, 3)),
        ("^/^##/,/^##/", (2, 4)),
        (r"/y, in\/out/,-2", (2, 3)),
        ("4,2", (2, 4)),
    ],
)
def test_a_pattern_stands_for_the_next_line_that_matches(given, lines):
    assert resolve_line_range(given, "MEMORY.md", TEXT) == lines


@pytest.mark.parametrize(
    ("given", "problem"), [("/ink/", "no line"), ("/(/", "not a regular expression"), ("/Van", "not a range")]
)
def test_a_bad_pattern_is_explained(given, problem):
    with pytest.raises(UsageError, match=problem):
        resolve_line_range(given, "MEMORY.md", TEXT)


def test_a_secret_cannot_be_searched_for():
    token = "ghp_" + "q7Lm2Xv9Rt4Kw8Zp3Nc6Hb1Yd5Fs0GjAeUo2"
    with pytest.raises(UsageError, match="no line"):
        resolve_line_range("/q7Lm/", "MEMORY.md", f"- The token is {token}\n")
