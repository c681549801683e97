"""Archived directives, in other languages."""

import pytest


@pytest.mark.parametrize("title", ["Directives anciennes archivées (pour mémoire)", "Alte Anweisungen, archiviert"])
def test_directives_that_are_archived_in_other_words(repo, title):
    repo.save(
        {
            "HUMAN_DIRECTIVE.md": f"# Directives\n## 2026-03-02\nPas de pub.\n## {title}\n- (2026-03-05) Acheter des annonces.\n"
        }
    )
    assert [each.archived for each in repo.memory.directives()] == [True, False]
