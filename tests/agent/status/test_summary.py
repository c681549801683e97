"""The figures of `status`, for one agent and for several."""

import re
import shutil

from support import Repo, bullets, days_ago, run

from gitmemory.core.base import clock

FACTS = bullets(*(f"{days_ago(1)} {each}" for each in ("The shop is live", "Ink is dear", "Backups run at night")))


class TestStatus:
    def test_the_figures_are_of_the_time_asked_for(self, repo):
        repo.save(bullets(f"{days_ago(5)} Sales: 5 (source: API)", f"{days_ago(5)} Ink is dear"), day=days_ago(5))
        repo.at_time(f"{days_ago(5)}T12:00Z").ledger_add("-3.00 EUR", "Ink", "invoice 1")
        repo.save(day=days_ago(5))
        result = run(repo, 'sed -i "s/Sales: 5/Sales: 6/; /Ink/d" MEMORY.md; echo cost=0.42 > "$GITMEMORY_METRICS"')
        (day,), (week,) = (repo.json("status", *options)["agents"] for options in ([], ["--since", "7d"]))
        assert (day["path"], day["last_run"]["run"], day["last_run"]["outcome"]) == (".", result.run, "complete")
        assert (day["changes"], day["spent"]) == ({"added": 0, "revised": 1, "removed": 1}, {"USD": "0.42"})
        assert (week["changes"]["added"], week["spent"]) == (3, {"EUR": "3.00", "USD": "0.42"})

    def test_one_unreadable_repository_hides_no_other(self, repo, tmp_path):
        asking, damaged = (Repo.create(tmp_path / name).adopt() for name in ("my shop", "damaged"))
        asking.memory.ask("May I?")
        shutil.rmtree(damaged.path / ".git/objects" / damaged.head[:2])
        folders = ["agent", "gone", "damaged", "my shop"]
        agents = repo.json("-C", "..", "status", *folders)["agents"]
        kinds = {each["path"]: [need["kind"] for need in each["needs"]] for each in agents}
        assert kinds == {"agent": [], "gone": ["setup"], "damaged": ["setup"], "my shop": ["question"]}
        done = repo.cli("status", *folders, cwd="..")
        assert done.returncode == 1 and "3 of 4 agents need you" in done.stdout
        assert repo.run("sh", "-c", re.search(r"→ (gitmemory .* answer .*)", done.stdout)[1], cwd="..").returncode == 0

    def test_deleting_the_cache_changes_no_answer(self, repo):
        repo.save(FACTS)
        run(repo, ': > MEMORY.md; echo cost=1 > "$GITMEMORY_METRICS"')
        memory = repo.at_time(clock.now().isoformat())
        warm = memory.status()
        shutil.rmtree(repo.path / ".git/gitmemory/cache")
        assert memory.status() == warm and warm.needs

    def test_one_old_crash_is_shown_but_is_no_longer_a_need(self, repo):
        repo.configure('[budget]\nlimit = "50 USD"\nper = "total"')
        run(repo, "sleep 30", timeout=1)
        assert {need.kind for need in repo.memory.status().needs} == {"failing", "budget"}
        later = repo.at_time(f"{days_ago(-8)}T23:00Z").status()
        assert (later.needs, later.last_run.outcome) == ([], "timeout") and later.budget.doubts

    def test_our_cap_is_advice_until_init_and_then_qualifies_the_verdict(self, repo, tmp_path):
        plain = Repo.create(tmp_path / "plain")
        for memory in (plain, repo):
            (memory.path / "MEMORY.md").write_text(bullets(*(f"Supplier {number} ships" for number in range(400))))
        advice = plain.cli("status").stdout
        assert "suggests at most" in advice and "too large" not in advice
        assert "apart from the size of MEMORY.md" in repo.cli("status").stdout

    def test_entries_are_counted_as_blame_lists_them(self, repo):
        repo.save(FACTS + "\n## Lessons\n\n- (none yet)\n")
        assert repo.memory.status().files[0].entries == len(repo.memory.blame()) == 4

    def test_a_last_change_in_the_notes_says_so(self, tmp_path):
        plain = Repo.create(tmp_path / "plain")
        (plain.path / "SOUL.md").write_text("Be kind.\n")
        (plain.path / "memory").mkdir()
        plain.save(FACTS)
        assert "in the notes" not in plain.cli("status").stdout
        (plain.path / "memory/2026-03-01.md").write_text("- Ordered paper\n")
        plain.save()
        assert "all in the notes" in plain.cli("status").stdout


def test_a_commit_counts_by_its_author_date(plain):
    plain.save({"MEMORY.md": bullets("The shop is live")}, day=days_ago(9))
    plain.append("MEMORY.md", "- Ink is dear\n")
    plain.git("commit", "-qam", "Rebase old work", f"--date={days_ago(8)}T12:00Z")
    plain.append("MEMORY.md", "- Backups run at night\n- Paper comes on Mondays\n")
    plain.commit()
    assert plain.memory.status().changes == {"added": 2, "revised": 0, "removed": 0}


def test_a_change_to_a_note_needs_neither_the_memorys_history_nor_a_check_of_old_commits(plain, monkeypatch):
    plain.save({"MEMORY.md": bullets("The shop is live"), "SOUL.md": "Be kind.\n"}, day=days_ago(9))
    plain.save({f"memory/{days_ago(0)}.md": bullets("Ink is dear", "Backups run at night")})
    monkeypatch.delattr("gitmemory.core.store.store.Store.lineage_source")
    monkeypatch.delattr("gitmemory.agent.alerts.situation.check_commits")
    status = plain.memory.status()
    assert status.changes["added"] == status.last_change.changes["added"] == 2


def test_an_entry_that_a_note_said_first_counts_as_added_as_in_log_and_diff(plain, monkeypatch):
    fact = bullets("The supplier in Lyon ships pine crates every Tuesday")
    plain.save({"MEMORY.md": "# Memory\n", f"memory/{days_ago(9)}.md": fact}, day=days_ago(9))
    plain.append("MEMORY.md", fact)
    plain.commit()
    (event,) = plain.memory.log("MEMORY.md")
    assert event.is_from_note and event.kind == "added"
    assert len(plain.memory.diff().added) == 1

    monkeypatch.delattr("gitmemory.core.history.promotions.find_promotions")  # the older notes are not searched
    status = plain.memory.status()
    assert status.changes == status.last_change.changes == {"added": 1, "revised": 0, "removed": 0}


def test_every_kind_of_checked_file_is_listed_as_uncommitted(repo):
    checked = [
        ".claude/skills/ship/skill.md",
        "MEMORY.md",
        "evidence/0123456789abcdef.txt",
        "memory/Deep/Note.MD",
        "runs/.hidden/x.txt",
        "schedules/daily.md",
        "skills/ship/run.sh",
    ]
    repo.configure('[files]\nnotes = ["memory/**/*.md"]\n')
    for path in [*checked, "src/main.py", "docs/SKILL.md"]:
        repo.write(path, "- Ink is dear\n")
    store = repo.memory._open()
    expected = [path for path in store.repository.uncommitted_paths() if store.layout.is_checked_by_rules(path)]
    assert repo.memory.status().uncommitted == expected == checked
