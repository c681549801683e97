"""Each section keeps its own order."""

import pytest
from sample_files import DAYS, DOWN, NEW, UP
from support import TODAY

from gitmemory.core.formats import ROLES
from gitmemory.core.merging.merge import merge


class TestASectionsOrder:
    @pytest.mark.parametrize(
        ("after", "is_faulted"),
        [
            (f"## Log\n{UP}{NEW}## Facts\n- {TODAY} Fresh\n{DOWN}", False),
            (f"## Log\n{NEW}{UP}## Facts\n{DOWN}", True),
            (f"## Log\n{UP}## Facts\n{DOWN}{NEW}", True),
        ],
    )
    def test_the_rule_follows_it(self, repo, after, is_faulted):
        repo.save(f"## Log\n{UP}## Facts\n{DOWN}")
        assert repo.rules(after) == ["entry-order"] * is_faulted

    def test_the_first_refusal_says_where_the_entry_goes(self, repo):
        repo.save(UP)
        repo.write("MEMORY.md", f"- New\n{UP}")
        assert "goes below line 3" in repo.commit().stderr

    @pytest.mark.parametrize(
        ("before", "text", "after"),
        [
            (UP, "New", UP + NEW),
            (UP + NEW, "Newer", f"{UP}{NEW}- {TODAY} Newer\n"),
            (UP, "2026-02-01 Old", f"- 2026-02-01 Old\n{UP}"),
            (DAYS, "New", f"{DAYS}\n## {TODAY}\n{NEW}"),
            (DAYS, "2026-03-01 More", DAYS.replace("dear\n", "dear\n- 2026-03-01 More\n")),
            (f"## Facts\n{UP}## Log\n- 2026-03-01 One\n", "New", f"## Facts\n{UP}## Log\n- 2026-03-01 One\n{NEW}"),
        ],
    )
    def test_the_writers_follow_it(self, repo, before, text, after):
        repo.save(before)
        repo.memory.add(text)
        assert repo.read() == after

    @pytest.mark.parametrize("text", [UP + NEW, f"{DAYS}\n## 2026-03-03\n- New\n"])
    def test_restore_follows_it(self, repo, text):
        repo.save(text)
        name = repo.memory.blame(grep="Mugs")[0].id
        repo.save(text.replace("- 2026-03-02 Mugs chip\n", "").replace("## 2026-03-02\n- Mugs chip\n\n", ""))
        repo.memory.restore(name)
        assert repo.read() == text

    def test_the_merge_follows_it(self):
        role, (early, late) = ROLES["memory"], (f"- 2026-03-0{day} Day {day}\n" for day in (3, 4))
        assert merge(role, *map(role.read, (UP, UP + late, UP + early))).document.text == UP + early + late
