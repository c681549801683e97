"""What the closing commit of a run takes, and what it sets aside."""

import pytest
from scripted_runs import tracked
from support import LEDGER_HEAD, TODAY, bullets, mostly_slow, run


def test_a_clean_run_is_no_backstop_and_a_fault_alone_makes_one(repo):
    repo.save({"notes.md": "- Undated, and $900\n"})
    clean = run(repo, "echo '- More' >> notes.md")
    assert (clean.notes, repo.memory.audit().backstops) == ([], [])
    faulty = run(repo, "echo '- Undated' >> MEMORY.md")
    assert repo.memory.audit().backstops == [faulty.commit] and "Undated" in repo.git("show", "HEAD:MEMORY.md")


def test_a_new_memory_file_is_judged_whatever_the_case_of_its_name(plain):
    plain.save({".gitmemory.toml": "format = 1\n"})
    assert "fix 1 error" in run(plain, "echo '- Undated' > memory.md").notes[-1]


def test_a_nested_repository_is_not_committed(repo):
    run(repo, "git init -q inner; echo x > inner/file; echo x > work.txt")
    assert repo.status == "?? inner/" and "work.txt" in tracked(repo)


class TestSettingAside:
    def test_a_folder_or_a_link_in_a_files_place_is_kept_as_it_is(self, repo):
        before = [repo.read(name) for name in ("TODO.md", "LEDGER.md")]
        script = "rm TODO.md; mkdir TODO.md; echo work > TODO.md/draft; echo x > book; ln -sf book LEDGER.md"
        kept = repo.path / "quarantine" / run(repo, script).run
        assert (kept / "TODO.md/draft").read_text() == "work\n" and (kept / "LEDGER.md").is_symlink()
        assert [repo.read(name) for name in ("TODO.md", "LEDGER.md")] == before and repo.read("book") == "x\n"

    def test_a_new_file_that_cannot_be_read_leaves_its_place(self, repo):
        repo.save({"TODO.md": None})
        result = run(repo, r"printf -- '- caf\351\n' > TODO.md")
        assert "TODO.md" not in tracked(repo) and repo.status == ""
        assert (repo.path / f"quarantine/{result.run}/TODO.md").read_bytes() == b"- caf\xe9\n"

    def test_a_breach_behind_an_unreadable_file_is_found_and_the_faults_still_counted(self, repo):
        ledger = LEDGER_HEAD + "| 2026-01-01 | +7.00 USD | Sale | order 1 |\n"
        repo.save({"LEDGER.md": ledger})
        script = r"printf '\351' >> TODO.md; sed -i s/+7.00/seven/ LEDGER.md; echo '- Undated' >> MEMORY.md"
        assert "fix 1 error" in run(repo, script).notes[-1] and repo.read("LEDGER.md") == ledger

    def test_the_owners_schedule_is_put_back_and_the_agents_own_may_change(self, repo):
        schedule = "---\ncron: '@daily'\n{}---\nWork\n".format
        repo.save({"schedules/owners.md": schedule(""), "schedules/agents.md": schedule("by: agent\n")})
        run(repo, "sed -i s/Work/Rest/ schedules/*.md")
        assert ["Rest" in repo.read(f"schedules/{name}.md") for name in ("owners", "agents")] == [False, True]


def test_a_crash_is_saved_with_its_faults_through_a_stale_lock(repo):
    result = run(repo, f"echo '- {TODAY} Revenue $900' >> MEMORY.md; touch .git/index.lock; exit 7")
    assert (result.status, repo.status, repo.memory.audit().backstops) == (7, "", [result.commit])
    assert [(each.rule, each.level) for each in repo.memory.audit()] == [("unsourced-number", "warning")]
    assert "Repair" in repo.memory.brief().alerts[0]


def test_protected_files_are_put_back_and_the_offending_versions_kept(repo):
    ledger = LEDGER_HEAD + f"| {TODAY} | +7.00 USD | Sale | order 1 |\n"
    repo.save({"LEDGER.md": ledger, "schedules/daily.md": "---\ncron: '@daily'\n---\nWork\n"})
    before = repo.head
    script = r"""gitmemory add Kept; sed -i s/7.00/70.00/ LEDGER.md; echo Mine > CLAUDE.md; echo '[' > .gitmemory.toml
        rm TODO.md schedules/daily.md; printf '\351' >> HUMAN_DIRECTIVE.md"""
    result = run(repo, script)
    changed = repo.git("diff", "--name-only", before).split()
    assert [path for path in changed if not path.startswith(("runs/", "quarantine/"))] == ["MEMORY.md"]
    assert (
        "70.00" in repo.read(f"quarantine/{result.run}/LEDGER.md") and repo.status == "" and repo.memory.audit() == []
    )


@pytest.mark.parametrize(
    "damage",
    mostly_slow(
        [
            "echo junk > .git/index",
            "ln -s /tmp runs; touch quarantine; rm TODO.md",
            "rm TODO.md; mkdir TODO.md; touch TODO.md/x",
            "rm LEDGER.md; ln -s /etc/hostname LEDGER.md",
            "git checkout -q --detach; touch .git/HEAD.lock",
            "touch 'a b' :colon ./-dash \"$(printf 'new\\nline \\377')\"; mkfifo pipe",
        ]
    ),
)
def test_the_backstop_saves_whatever_else_the_agent_did(repo, damage):
    run(repo, f"gitmemory add Kept; {damage}")
    assert "Kept" in repo.git("show", "HEAD:MEMORY.md") and repo.status == "" and repo.memory.audit() == []


@pytest.mark.slow
def test_a_truncated_file_raises_an_alert_with_the_command_that_restores_it(repo):
    whole = bullets(*(f"{TODAY} Fact {letter}x holds" for letter in "abcdefgh"))
    repo.save(whole)
    run(repo, "truncate -s 170 MEMORY.md; kill -9 $$")
    command = repo.memory.brief().alerts[0].split("`")[1]
    assert repo.run("sh", "-c", command).stderr == "2 entries are back in MEMORY.md\n"
    stump = whole[:170].splitlines()[-1]
    assert repo.read().replace(f"{stump}\n", "") == whole  # `restore` deletes nothing, so the half line stays
