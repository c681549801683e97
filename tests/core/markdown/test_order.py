"""Each section keeps its own order, and `check --fix` mends dates and order without inventing anything."""

import random
from collections import Counter
from itertools import islice

import pytest
from support import TODAY, bullets, phrases

from gitmemory.core.formats import ROLES
from gitmemory.core.merging.merge import merge

UP = bullets("2026-03-01 Ink is dear", "2026-03-02 Mugs chip")
DOWN = bullets("2026-03-02 Bo is away", "2026-03-01 Tea is cheap")
DAYS = "# Log\n\n## 2026-03-01\n- Ink is dear\n\n## 2026-03-02\n- Mugs chip\n"
NEW = f"- {TODAY} New\n"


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


class TestFix:
    @pytest.mark.parametrize(
        ("before", "typed", "mended"),
        [
            (DOWN, f"{DOWN}- New\n", NEW + DOWN),
            (UP, f"- New\n{UP}", UP + NEW),
            (DOWN, f"{DOWN}- New\n  - child\n- Two\n", f"{NEW}  - child\n- {TODAY} Two\n{DOWN}"),
            ("1. 2026-03-01 Old\n", "1. 2026-03-01 Old\n2. [ ] New\n", f"1. [ ] {TODAY} New\n2. 2026-03-01 Old\n"),
            ("", "\ufeff**Host:** birch\r\n", f"\ufeff{TODAY} **Host:** birch\r\n"),
            ("", "| Date | Fact |\n|--|--|\n| | New |\n", f"| Date | Fact |\n|--|--|\n| {TODAY} | New |\n"),
            ("- Old and undated\n", "- Old and undated\n- New\n", f"- Old and undated\n{NEW}"),
            (DAYS, DAYS.replace("\n\n", "\n\n## 2026-03-03\n- New\n\n", 1), f"{DAYS}\n## 2026-03-03\n- New\n"),
        ],
    )
    def test_a_new_entry_is_dated_today_and_put_in_order(self, repo, before, typed, mended):
        repo.save(before)
        repo.write("MEMORY.md", typed)
        done = repo.cli("check", "--fix")
        assert (done.returncode, repo.read()) == (0, mended) and "Mended MEMORY.md" in done.stdout
        assert repo.commit().returncode == 0

    def test_it_writes_no_source_and_no_year(self, repo):
        repo.write("MEMORY.md", "- Revenue $900\n- Feb 20: we opened\n")
        found = repo.json("check", "--fix")
        assert [each["rule"] for each in found["findings"]] == ["unsourced-number", "undated-entry"]
        assert found["fixed"] == [{"path": "MEMORY.md", "dated": 1, "moved": 0}]
        assert repo.read() == f"- {TODAY} Revenue $900\n- Feb 20: we opened\n"

    def test_old_entries_get_the_day_since_which_they_have_stood(self, plain):
        plain.save(bullets("The shop is open", "Ink is dear"), day="2026-03-01")
        plain.save(bullets("The shop is closed", "Ink is dear"), day="2026-03-05")
        plain.adopt().append("MEMORY.md", "- New\n")
        before = [(each.id, each.since.commit) for each in plain.memory.blame()][:2]
        assert plain.memory.check(all=True, fix=True) == [] and plain.commit().stderr == ""
        assert plain.read() == NEW + bullets("2026-03-05 The shop is closed", "2026-03-01 Ink is dear")
        assert [(each.id, each.since.commit) for each in plain.memory.blame()][1:] == before

    def test_a_shallow_clone_does_not_know_that_day(self, plain, tmp_path):
        plain.save(bullets("Ink is dear"))
        plain.save({"other": "x"})
        assert plain.clone(tmp_path / "shallow", "--depth=1").memory.check(all=True, fix=True).fixed == []

    def test_it_does_not_go_with_staged(self, repo):
        assert repo.cli("check", "--fix", "--staged").returncode == 2

    @pytest.mark.parametrize("seed", range(8))
    def test_it_loses_no_line_and_leaves_no_fault_of_order(self, repo, seed):
        rng = random.Random(seed)
        texts = list(islice(phrases(seed), 16))
        lines = [f"- 2026-03-{day:02} {text}\n" for day, text in zip(range(1, 9), texts, strict=False)][
            :: rng.choice([1, -1])
        ]
        repo.save("".join(lines))
        for text in texts[8:]:
            lines.insert(rng.randint(0, len(lines)), f"- {rng.choice(['', f'2026-03-0{rng.randint(1, 9)} '])}{text}\n")
        repo.write("MEMORY.md", "".join(lines))
        assert not {"entry-order", "undated-entry"} & {each.rule for each in repo.memory.check(fix=True)}
        assert Counter(repo.read().replace(f"{TODAY} ", "").splitlines(keepends=True)) == Counter(lines)
