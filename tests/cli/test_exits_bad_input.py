"""Bad input gets exit 2 and one line that names the cause."""

import pytest
from support import Repo, refused


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (["blame", "--rev", "nope"], 'unknown revision "nope"'),
        (["blame", "--rev=--output=x"], "unknown revision"),
        (["audit", "nope..HEAD"], "unknown revision"),
        (["at", "nope"], "unknown revision"),
        (["at", "03/04/2026"], "ambiguous"),
        (["log", "--since", "whenever"], "not a date"),
        (["blame", "nope.md"], "no file nope.md"),
        (["check", "/etc/hostname"], "inside the repository"),
        (["show", "zzzz"], "not the id of any belief"),
        (["explain", "size_cap"], "did you mean"),
        (["blam"], "blame"),
        (["add", " "], "empty"),
    ],
)
def test_misuse(repo, command, cause):
    refused(repo.cli(*command), cause)


def test_no_repository(tmp_path):
    refused(Repo(tmp_path).cli("check"), "not in a git repository")
