"""Whether a later commit has fixed a problem."""

import pytest
from support import TODAY, bullets

BAD, GOOD = bullets(f"{TODAY} Revenue $900."), bullets(f"{TODAY} Revenue $900 (source: shop dashboard).")


def verdicts(repo, *arguments):
    return [(each.rule, each.level) for each in repo.memory.audit(*arguments)]


def test_a_mended_fault_is_a_warning_but_a_reworded_one_is_not(repo):
    repo.save(BAD)
    repo.save(BAD.replace("Revenue", "Our revenue"))
    assert verdicts(repo) == [("unsourced-number", "error")]
    repo.save(GOOD)
    assert verdicts(repo) == [("unsourced-number", "warning")]


@pytest.mark.parametrize("shift", range(0, 12, 3))
def test_a_fault_far_along_a_line_stands_though_its_excerpt_cuts_words(repo, shift):
    line = f"{TODAY} {'x' * shift} {'Telecommunications, internationalisation and the like. ' * 4}Revenue $900."
    commit = repo.save(bullets(line + "." * shift))
    repo.save(bullets(line.replace("$", " $")))
    assert [each.level for each in repo.memory.audit() if each.commit == commit] == ["error"]
