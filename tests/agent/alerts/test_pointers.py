"""Dead pointers, as `check` and `status` report them."""

import pytest

FILES = {"SOUL.md": "Be kind\n", "AGENTS.md": "Work\n", "docs/plan.md": "Sell ink\n"}


def delete_the_plan(plain, memory_text):
    plain.save(FILES | {"MEMORY.md": memory_text})
    plain.git("rm", "-q", "docs/plan.md")
    plain.git("commit", "-qm", "Drop the plan")


def test_a_mention_of_a_deleted_file_is_damage(plain):
    delete_the_plan(plain, "## Where things are\n- The plan is in docs/plan.md\n")
    (finding,) = plain.memory.check().standing
    assert (finding.rule, finding.level, finding.line) == ("missing-path", "warning", 2)
    assert finding in plain.memory.check(all=True)
    assert finding not in plain.memory.check("SOUL.md", all=True)
    assert plain.memory.status().needs[0].text == "1 mention of a file that was moved or deleted (MEMORY.md)"


@pytest.mark.parametrize("text", ["## Log\n- Wrote docs/plan.md\n", "## Ink\n- 2026-01-05 Wrote docs/plan.md\n"])
def test_a_record_of_the_past_is_not_a_pointer(plain, text):
    delete_the_plan(plain, text)
    assert not plain.memory.check().standing


def test_a_file_that_git_now_ignores_may_still_exist(plain):
    plain.save(FILES | {"MEMORY.md": "- The plan is in docs/plan.md\n"})
    plain.git("rm", "-q", "docs/plan.md")
    plain.save({".gitignore": "plan.md\n"})
    assert not plain.memory.check().standing
