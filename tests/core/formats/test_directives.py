"""Directive logs as people keep them."""

import pytest
from sample_files import AS_SAVED, LOGS, NEWER
from support import mostly_slow

from gitmemory.core.formats.directives import DIRECTIVES, read_directives


def test_directives_as_headings_and_bullets():
    text = "# Log\n\n- 2026-01-01 No ads\n> ack: done\n\n## 2026-01-02 — owner\nBe brief.\n\n- Really.\n> ack: will\n> do\n"
    assert [(said.words, said.acks) for said in read_directives(DIRECTIVES.read(text))] == [
        ("2026-01-01 No ads", ("done",)),
        ("2026-01-02 — owner\nBe brief.\n- Really.", ("will do",)),
    ]


@pytest.mark.parametrize("name", mostly_slow(LOGS))
def test_the_directive_that_wins_leads_the_brief(repo, name):
    for saved in AS_SAVED.values():
        repo.write("HUMAN_DIRECTIVE.md", saved(LOGS[name]))
        opened, closed = repo.memory.directives()
        assert "Open daily" in opened.text and "Close on Mondays" in closed.text
        assert opened.archived == ("archived" in name)
        assert "Open daily" not in repo.memory.brief().text.partition("Close on Mondays")[0]


def test_an_undated_order_above_the_first_heading_is_no_preamble(repo):
    repo.write("HUMAN_DIRECTIVE.md", f"# Directives\n\nNever sell originals.\n\n{NEWER}")
    assert "Never sell originals" in repo.memory.brief().text
