"""`check --fix` fixes dates and order without inventing anything."""

import random
from collections import Counter
from itertools import islice

import pytest
from sample_files import DAYS, DOWN, NEW, UP
from support import TODAY, bullets, mostly_slow, phrases


class TestFix:
    @pytest.mark.parametrize(
        ("before", "typed", "mended"),
        mostly_slow(
            [
                (DOWN, f"{DOWN}- New\n", NEW + DOWN),
                (UP, f"- New\n{UP}", UP + NEW),
                (DOWN, f"{DOWN}- New\n  - child\n- Two\n", f"{NEW}  - child\n- {TODAY} Two\n{DOWN}"),
                ("1. 2026-03-01 Old\n", "1. 2026-03-01 Old\n2. [ ] New\n", f"1. [ ] {TODAY} New\n2. 2026-03-01 Old\n"),
                ("", "\ufeff**Host:** birch\r\n", f"\ufeff{TODAY} **Host:** birch\r\n"),
                ("", "| Date | Fact |\n|--|--|\n| | New |\n", f"| Date | Fact |\n|--|--|\n| {TODAY} | New |\n"),
                ("- Old and undated\n", "- Old and undated\n- New\n", f"- Old and undated\n{NEW}"),
                (DAYS, DAYS.replace("\n\n", "\n\n## 2026-03-03\n- New\n\n", 1), f"{DAYS}\n## 2026-03-03\n- New\n"),
            ]
        ),
    )
    def test_a_new_entry_is_dated_today_and_put_in_order(self, repo, before, typed, mended):
        repo.save(before)
        repo.write("MEMORY.md", typed)
        done = repo.cli("check", "--fix")
        assert (done.returncode, repo.read()) == (0, mended) and "Fixed MEMORY.md" in done.stdout
        assert repo.commit().returncode == 0

    def test_it_writes_no_source_and_no_year(self, repo):
        repo.write("MEMORY.md", "- Revenue $900\n- Feb 20: we opened\n")
        found = repo.json("check", "--fix")
        assert [each["rule"] for each in found["findings"]] == ["unsourced-number", "undated-entry"]
        assert found["fixed"] == [{"path": "MEMORY.md", "dated": 1, "moved": 0}]
        assert repo.read() == f"- {TODAY} Revenue $900\n- Feb 20: we opened\n"

    @pytest.mark.slow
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

    @pytest.mark.parametrize("seed", mostly_slow(range(8)))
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
