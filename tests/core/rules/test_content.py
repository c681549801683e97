"""The rules on secrets and banned text."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rule_cases import dated, reported_lines
from support import AWS_KEY

from gitmemory.core.rules import content


@pytest.mark.parametrize("path", ["MEMORY.md", "CLAUDE.md", "skills/a/SKILL.md", "runs/note.txt"])
def test_a_secret_is_found_and_masked(repo, path):
    repo.write(path, f"<!-- {AWS_KEY} -->\n")
    assert "secret" in repo.rules()
    assert AWS_KEY not in repr(repo.memory.check())


def test_each_new_secret_is_found_on_its_line_and_an_old_one_is_not(plain):
    old, one, two = (f"Key {AWS_KEY[:-1]}{letter}" for letter in "ABC")
    assert reported_lines("secret", dated(old), "\n" + dated(old, "Fine", one, "Fine", two)) == [4, 6]


@pytest.mark.parametrize(
    ("before", "after", "faulted"),
    [
        (None, "<<<<<<< HEAD\n- a\n=======\n- b\n>>>>>>> side\n", [1, 5]),
        ("```\nopen\n", "- a\n```\nopen\n", []),
        ("```\nshut\n```\n", "```\nshut\n```\n```\nopen\n", [4]),
        ("- a\u200bb\n", "- a\u200bb\n- c\n", []),
    ],
)
def test_only_new_traces_of_a_bad_write_are_banned(before, after, faulted):
    assert reported_lines("banned-text", before, after) == faulted


@pytest.mark.slow
@pytest.mark.parametrize(
    ("pattern", "keywords"),
    [(content._PLACEHOLDER, content._PLACEHOLDER_KEYWORDS), (content._CONFLICT_MARKER, content._CONFLICT_KEYWORDS)],
)
@given(data=st.data())
def test_every_match_has_one_of_its_keywords(pattern, keywords, data):
    line = data.draw(st.from_regex(pattern.pattern, alphabet=st.characters(codec="ascii") | st.just("…")))
    assert any(keywords.find(line.lower()))
