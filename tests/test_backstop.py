"""What the closing commit of a run takes, what it sets aside, and what it keeps out of git."""

import re

import pytest
from support import AWS_KEY, LEDGER_HEAD, TODAY, run

OTHER_KEY = "AKIA" + "Z7C3W9RD2LH5YF8K"  # made up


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


class TestSecrets:
    def test_each_kind_of_file_is_masked_and_its_original_kept(self, repo):
        repo.save({"deploy.sh": "deploy\n"})
        for name, content in {
            "deploy.sh": f"deploy {AWS_KEY}\n",
            "skills/deploy/notes.txt": f"Use {AWS_KEY}\n",
            "keys [old].txt": f"{AWS_KEY}\n",
            "little.txt": f"\ufeff{AWS_KEY}\n".encode("utf-16-le"),
            "big.txt": f"\ufeff{AWS_KEY}\n".encode("utf-16-be"),
        }.items():
            repo.write(f".git/made/{name}", content)
        kept = repo.path / "quarantine" / run(repo, "cp -r .git/made/. .").run
        assert AWS_KEY not in repo.git("cat-file", "--batch-all-objects", "--batch").replace("\0", "")
        for name in ("deploy.sh", "skills/deploy/notes.txt"):
            original = kept / f"{name}.unredacted"
            assert "[REDACTED]" in repo.git("show", f"HEAD:{name}") and AWS_KEY in original.read_text()
            assert original.stat().st_mode & 0o777 == 0o600
        for name in ("keys [old].txt", "little.txt", "big.txt"):
            assert (repo.path / name).read_bytes() == (repo.path / ".git/made" / name).read_bytes()
            assert name not in tracked(repo) and (kept / name).read_text() == "[REDACTED]\n"
        assert repo.status == ""

    def test_only_a_secret_that_is_new_to_the_file_is_masked(self, repo):
        repo.save({"same.txt": f"{AWS_KEY}\n", "more.txt": f"{AWS_KEY}\n"})
        run(repo, f"echo note >> same.txt; echo {OTHER_KEY} >> more.txt")
        assert repo.git("show", "HEAD:same.txt") == f"{AWS_KEY}\nnote"
        assert OTHER_KEY not in repo.git("show", "HEAD:more.txt")

    def test_one_in_a_folder_that_is_set_aside_is_masked_there(self, repo):
        run(repo, f"rm TODO.md; mkdir TODO.md; echo {AWS_KEY} > TODO.md/x")
        assert AWS_KEY not in repo.git("cat-file", "--batch-all-objects", "--batch")

    def test_a_link_to_a_secret_is_committed_as_a_link(self, repo):
        repo.write(".git/key", AWS_KEY)
        run(repo, "ln -s .git/key key")
        assert repo.git("show", "HEAD:key") == ".git/key" and repo.read(".git/key") == AWS_KEY

    @pytest.mark.parametrize(("is_committed", "is_masked"), [(True, False), (False, True)])
    def test_only_the_committed_config_can_turn_the_masking_off(self, repo, is_committed, is_masked):
        off = '[rules]\nsecret = "off"'
        if is_committed:
            repo.configure(off)
        run(repo, f"printf 'format = 1\n{off}\n' > .gitmemory.toml; echo '- {TODAY} Key {AWS_KEY}' >> MEMORY.md")
        assert ("[REDACTED]" in repo.git("show", "HEAD:MEMORY.md")) == is_masked
