"""What the closing commit of a run takes, and what it sets aside."""

import re

from support import LEDGER_HEAD, run


def tracked(repo):
    return repo.git("ls-tree", "-r", "--name-only", "HEAD").splitlines()


def test_a_clean_run_is_no_backstop_and_a_fault_alone_makes_one(repo):
    repo.save({"notes.md": "- Undated, and $900\n"})
    clean = run(repo, "echo '- More' >> notes.md")
    assert (clean.notes, repo.memory.audit().backstops) == ([], [])
    faulty = run(repo, "echo '- Undated' >> MEMORY.md")
    assert repo.memory.audit().backstops == [faulty.commit] and "Undated" in repo.git("show", "HEAD:MEMORY.md")


def test_a_new_memory_file_is_judged_whatever_the_case_of_its_name(plain):
    plain.save({".gitmemory.toml": "format = 1\n"})
    assert "repair 1 fault" in run(plain, "echo '- Undated' > memory.md").notes[-1]


def test_an_owners_uncommitted_file_that_the_run_changes_too_is_kept_and_not_committed(repo):
    for name in ("changed.txt", "untouched.txt"):
        repo.write(name, "Owner\n")
    for name in ("repointed", "link"):
        (repo.path / name).symlink_to("changed.txt")
    repo.write("TODO.md", None)
    before = repo.status
    note = run(repo, "echo Agent >> changed.txt; ln -sf untouched.txt repointed").notes[0]
    was, became = re.findall(r"refs/[\w/-]+", note)
    assert repo.git("show", f"{was}:changed.txt", f"{was}:repointed") == "Owner\nchanged.txt"
    assert repo.git("show", f"{became}:changed.txt", f"{became}:repointed") == "Owner\nAgent\nuntouched.txt"
    assert repo.status == before and repo.read("changed.txt") == "Owner\nAgent\n"


def test_an_owners_edit_to_a_committed_file_is_no_part_of_a_new_set_up(plain):
    plain.save({"CLAUDE.md": "Be good.\n"})
    plain.memory.init()
    plain.append("CLAUDE.md", "Half a thought\n")
    run(plain, "true")
    assert plain.status == "M CLAUDE.md" and ".gitmemory.toml" in tracked(plain)


def test_a_nested_repository_is_not_committed(repo):
    run(repo, "git init -q inner; echo x > inner/file; echo x > work.txt")
    assert repo.status == "?? inner/" and "work.txt" in tracked(repo)


def test_a_merge_that_the_run_left_open_is_given_up(repo):
    charter = repo.read("CLAUDE.md")
    repo.git("checkout", "-q", "-b", "side")
    repo.save({"CLAUDE.md": "New.\n"}, "Reword\n\nCharter-Change: the owner asked")
    repo.git("checkout", "-q", "main")
    main = repo.save({"notes.txt": "x"})
    run(repo, "git merge --no-commit side")
    assert repo.git("log", "-1", "--format=%P") == main and repo.read("CLAUDE.md") == charter
    assert repo.status == "" and not (repo.path / ".git/MERGE_HEAD").exists()


def test_a_link_in_place_of_the_records_folder_is_not_written_through(repo, tmp_path):
    outside = tmp_path / "outside"
    outside.mkdir()
    result = run(repo, f"ln -s '{outside}' runs")
    assert list(outside.iterdir()) == [] and f"runs/{result.run}.md" in tracked(repo)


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
        assert "repair 1 fault" in run(repo, script).notes[-1] and repo.read("LEDGER.md") == ledger

    def test_the_owners_schedule_is_put_back_and_the_agents_own_may_change(self, repo):
        schedule = "---\ncron: '@daily'\n{}---\nWork\n".format
        repo.save({"schedules/owners.md": schedule(""), "schedules/agents.md": schedule("by: agent\n")})
        run(repo, "sed -i s/Work/Rest/ schedules/*.md")
        assert ["Rest" in repo.read(f"schedules/{name}.md") for name in ("owners", "agents")] == [False, True]
