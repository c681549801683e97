"""Evidence is stored under its hash, and stays as it was stored."""

import hashlib
import subprocess

import pytest
from support import AWS_KEY, not_committed, run, told

from gitmemory import FileError, Refused, UsageError

SEEN = b'{"day": "2026-03-07", "sales": 6, "revenue": "1200.50", "order": "g_77"}\n'


def stored(repo):
    return sorted(each.relative_to(repo.path).as_posix() for each in repo.path.glob("evidence/*"))


class TestStoring:
    def test_it_is_named_by_its_hash_cited_and_not_committed(self, repo, tmp_path):
        (tmp_path / "seen.json").write_bytes(SEEN)
        head = repo.head
        done = repo.cli("add", "Sales: 6", "--evidence", "../seen.json", "--source", "shop API")
        path = f"evidence/{hashlib.sha256(SEEN).hexdigest()[:16]}.txt"
        assert (done.returncode, done.stderr, repo.head) == (0, not_committed("MEMORY.md", path), head)
        assert f"Sales: 6 (source: shop API; {path})" in repo.read() and repo.read(path) == SEEN.decode()
        assert repo.json("blame")["entries"][0]["support"] == "evidenced"

    def test_a_commit_of_the_tracked_files_takes_it_along_even_if_git_would_ignore_it(self, repo, tmp_path):
        repo.save({".gitignore": "*.txt\n"})
        assert repo.cli("add", "We made 6 sales", "--evidence", "-", stdin=SEEN.decode()).returncode == 0
        done = repo.run("git", "commit", "-qam", "Work")
        assert (done.returncode, done.stderr, repo.status) == (0, "", "")
        clone = repo.clone(tmp_path / "windows", "--config", "core.autocrlf=true")
        assert "\r\n" in clone.read(stored(clone)[0])
        assert clone.belief("sales").support == "evidenced" and clone.memory.check(all=True) == []

    def test_a_secret_is_masked_before_it_reaches_git(self, repo):
        written = repo.memory.add("Sales: 6", evidence=f"key \x1b[1m{AWS_KEY}\x1b[0m\nsales: 6".encode())
        assert repo.read(stored(repo)[0]) == "key [REDACTED]\nsales: 6\n" and "masked" in written.notes[0]
        assert repo.commit().returncode == 0
        assert AWS_KEY not in repo.run("git", "cat-file", "--batch-all-objects", "--batch").stdout

    def test_the_same_text_is_one_file_however_it_was_saved(self, repo):
        for at, form in enumerate([SEEN, b"\xef\xbb\xbf" + SEEN, SEEN.replace(b"\n", b"\r\n"), SEEN.rstrip()]):
            repo.memory.add(f"Shop {'abcd'[at]} made 6 sales", evidence=form)
        assert len(stored(repo)) == 1

    @pytest.mark.parametrize("text", ["Sales: 7", "Sales: 77", "Sales: 60", "Revenue $120", "Sales: 6, revenue $900"])
    def test_a_figure_that_it_lacks_is_refused_and_nothing_is_written(self, repo, text):
        done = repo.cli("add", text, "--evidence", "-", "--source", "shop API", stdin=SEEN.decode())
        assert done.returncode == 1 and "does not contain" in done.stderr and text in done.stderr
        assert repo.status == "" and stored(repo) == []

    def test_another_rules_refusal_stores_nothing(self, repo):
        with pytest.raises(Refused, match="post-mortem"):
            repo.memory.add("ads", kind="killed", evidence=SEEN)
        assert repo.status == ""

    def test_an_estimate_may_go_beyond_it(self, repo):
        repo.memory.add("Revenue should reach $2,000", source="estimate", evidence=SEEN)
        assert repo.belief("Revenue").support == "estimate" and repo.rules() == []

    @pytest.mark.parametrize(
        ("data", "error", "cause"),
        [
            (b"6 " * 200_000, FileError, "limit of 250,000 bytes"),
            ("sales: 6".encode("utf-16"), FileError, "not UTF-8"),
            ("sales: 6".encode("utf-16-le"), FileError, "not UTF-8"),
            ("café: 6".encode("cp1252"), FileError, "not UTF-8"),
            (b" \n", UsageError, "empty"),
            ("nowhere.txt", UsageError, "No such file"),
            (".", UsageError, "directory"),
        ],
        ids=range(7),
    )
    def test_what_cannot_be_evidence_is_refused_with_the_cause(self, repo, data, error, cause):
        with pytest.raises(error, match=cause):
            repo.memory.add("Sales: 6", evidence=data)
        assert repo.status == ""

    def test_an_endless_pipe_is_refused(self, repo):
        done = repo.run("sh", "-c", 'yes | gitmemory add "Sales: 6" --evidence -')
        assert done.returncode == 2 and "limit" in done.stderr

    def test_standard_input_cannot_be_both(self, repo):
        assert "give the entry's text as an argument" in repo.cli("add", "--evidence", "-", stdin="6").stderr

    @pytest.mark.slow
    def test_a_locked_index_loses_nothing(self, repo):
        (repo.path / ".git/index.lock").touch()
        assert "git add evidence/" in repo.memory.add("Sales: 6", evidence=SEEN).notes[0] and stored(repo)


class TestKeeping:
    @pytest.fixture
    def path(self, repo):
        repo.memory.add("Sales: 6", evidence=SEEN)
        repo.save()
        return stored(repo)[0]

    def test_an_edit_is_refused_by_the_hook_and_the_audit_and_the_help_mends_it(self, repo, path):
        repo.write(path, "sales: 6\nrefunds: 0\n")
        done = repo.commit()
        assert done.returncode == 1 and "error[edited-evidence]" in done.stderr
        assert repo.belief("Sales").support == "broken"
        repo.save()
        assert [each.rule for each in repo.memory.audit() if each.level == "error"] == ["edited-evidence"]
        subprocess.run(done.stderr.split("`")[1], shell=True, cwd=repo.path, check=True)
        assert repo.commit().returncode == 0 and repo.belief("Sales").support == "evidenced"

    def test_evidence_cannot_be_made_up_under_a_name_of_ones_own(self, repo):
        assert repo.rules({"evidence/0123456789abcdef.txt": "sales: 9\n"}) == ["edited-evidence"]

    def test_the_owners_own_files_in_that_folder_are_left_alone(self, repo):
        repo.save({"evidence/notes.txt": "one\n"})
        assert repo.rules({"evidence/notes.txt": "two\n"}) == []

    def test_changing_the_figure_breaks_the_source(self, repo, path):
        assert repo.rules(repo.read().replace("Sales: 6", "Sales: 9")) == ["broken-source"]

    def test_it_may_be_deleted_with_the_entry_and_not_in_silence_before(self, repo, path):
        assert repo.rules({path: None}) == ["broken-source"]
        assert "broken-source" not in repo.rules("# Memory\n")

    def test_a_run_cannot_edit_it(self, repo, path):
        run(repo, f"echo 'sales: 60' > {path}")
        assert repo.read(path) == SEEN.decode() and "edited-evidence" in told(repo, "rescue")

    @pytest.mark.slow
    def test_it_comes_back_with_the_entry_that_a_reset_took(self, repo):
        run(repo, 'echo "visits 41" | gitmemory add "Visits: 41" --evidence - && git reset -q --hard')
        assert repo.belief("Visits").support == "evidenced" and repo.status == ""
