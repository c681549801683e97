"""A memory that a clean/smudge filter encrypts, with the key and without."""

import shutil

import pytest
from support import AWS_KEY, DISCLOSED, TODAY, Repo, bullets, days_ago, mostly_slow, run

from gitmemory import FileError
from gitmemory.core.git.repository import Repository
from gitmemory.core.history import worker

ATTRIBUTES = "MEMORY.md filter=git-crypt\nmemory/** filter=git-crypt\nsecrets/** filter=git-crypt\n"
# As git-crypt: it marks what it encrypts, passes plain text through, and needs a key. The cipher is rot13.
STAND_IN = {
    "clean": r"test -e {key} && printf '\0GITCRYPT\0' && tr a-zA-Z n-za-mN-ZA-M",
    "smudge": r"""test -e {key} && perl -0777 -pe 'y/a-zA-Z/n-za-mN-ZA-M/ if s/^\0GITCRYPT\0//'""",
}
DENTIST = f"{days_ago(9)} The dentist is beside the library"
WALRUS = f"{TODAY} The walrus likes clams"
UNSOURCED = f"{TODAY} Revenue $900"


def memory(*entries):
    return "# Memory\n\n" + bullets(*entries)


@pytest.fixture
def key(tmp_path):
    (tmp_path / "key").touch()
    return tmp_path / "key"


@pytest.fixture
def secret(plain, key):
    """A repository whose memory has been encrypted since its adoption."""
    for step, command in STAND_IN.items():
        plain.git("config", f"filter.git-crypt.{step}", command.format(key=key))
    plain.write(".gitattributes", ATTRIBUTES)
    plain.adopt().save(memory(DENTIST), day=days_ago(9))
    return plain


def first_seen(repo, words, file=None):
    return repo.belief(words, file).first_seen.day


class TestWithTheKey:
    @pytest.mark.parametrize("worth_a_process", mostly_slow([1, 1000]))
    def test_the_history_is_read(self, secret, monkeypatch, worth_a_process):
        monkeypatch.setattr(worker, "_MIN_PAIRS_FOR_PROCESS", worth_a_process)
        secret.save({"memory/2026-03-01.md": bullets("Seals prefer herring")}, day="2026-03-01")
        secret.save(memory(WALRUS))
        assert [event.event for event in secret.memory.log(grep="dentist")] == ["removed", "added"]
        assert first_seen(secret, "herring", "memory/2026-03-01.md") == "2026-03-01"
        assert "dentist" in secret.cli("search", "dentist").stdout and "dentist" in secret.cli("show", "HEAD").stdout

    @pytest.mark.parametrize(("clean", "smudge"), [("base64", "base64 -d"), ("tr a-z n-za-m", "tr a-z n-za-m")])
    def test_so_is_that_of_a_filter_which_stores_text(self, plain, clean, smudge):
        plain.git("config", "filter.other.clean", clean)
        plain.git("config", "filter.other.smudge", smudge)
        plain.save({".gitattributes": "*.md filter=other\n", "MEMORY.md": memory(DENTIST)}, day="2026-03-01")
        plain.save(memory(WALRUS, DENTIST))
        assert first_seen(plain, "dentist") == "2026-03-01"

    def test_the_hook_and_audit_find_the_same(self, secret):
        secret.write("MEMORY.md", memory(WALRUS, DENTIST))
        secret.write("secrets/aws.txt", f"key = {AWS_KEY}\n")
        assert secret.commit().returncode == 0 and secret.memory.audit() == []
        secret.write("MEMORY.md", memory(UNSOURCED, WALRUS, DENTIST))
        assert "error[unsourced-number]" in secret.commit().stderr
        secret.save()
        assert [finding.rule for finding in secret.memory.audit()] == ["unsourced-number"]

    @pytest.mark.slow
    def test_undo_a_merge_and_a_run_store_no_plain_text(self, secret):
        secret.git("checkout", "-qb", "side")
        secret.save(memory(f"{TODAY} Seals prefer herring", DENTIST))
        secret.git("checkout", "-q", "main")
        walrus = secret.save(memory(WALRUS, DENTIST))
        secret.git("merge", "-q", "--no-edit", "side")
        secret.memory.undo(walrus)
        assert run(secret, "gitmemory add 'Otters hold hands'").outcome == "complete"
        assert [word in secret.read() for word in ("herring", "Otters", "walrus")] == [True, True, False]
        assert secret.status == "" and "dentist" not in secret.objects and "herring" not in secret.objects

    def test_undo_quotes_no_encrypted_belief_in_a_plain_file(self, secret):
        secret.memory.undo(secret.save(memory(WALRUS, DENTIST)), "a forged mail")
        assert "walrus" not in secret.read() and "walrus" not in secret.objects

    @pytest.mark.slow
    def test_a_run_merges_what_another_clone_pushed(self, secret, tmp_path):
        server = Repo.create(tmp_path / "server.git", "--bare")
        secret.git("remote", "add", "origin", str(server.path))
        start = secret.head
        secret.save({"MEMORY.md": memory(WALRUS, DENTIST), ".gitattributes": f"{ATTRIBUTES}*.png -text\n"}, DISCLOSED)
        secret.git("push", "-q", "-u", "origin", "main")
        secret.git("reset", "-q", "--hard", start)
        secret.save(memory(f"{TODAY} Seals prefer herring", DENTIST))
        assert run(secret, "true").outcome == "complete"
        assert "walrus" in secret.read() and "herring" in secret.read() and "dentist" not in server.objects
        assert "*.png" in secret.read(".gitattributes")

    @pytest.mark.slow
    @pytest.mark.skipif(not shutil.which("git-crypt"), reason="needs git-crypt")
    def test_the_real_git_crypt_on_a_file_that_was_plain_before(self, repo, tmp_path):
        repo.save(memory(DENTIST), day=days_ago(9))
        repo.git("crypt", "init")
        repo.git("crypt", "export-key", str(tmp_path / "key"))
        repo.write(".gitattributes", ATTRIBUTES)
        repo.write("MEMORY.md", memory(WALRUS, DENTIST))
        assert repo.commit(DISCLOSED).returncode == 0 and "walrus" not in repo.objects
        assert first_seen(repo, "dentist") == str(days_ago(9))
        repo.git("crypt", "lock")
        assert "until this clone is unlocked" in repo.cli("log").stderr and repo.memory.audit() != []
        cached = (repo.path / ".git/gitmemory/cache").rglob("*.sqlite")
        assert not any(b"dentist" in place.read_bytes() for place in cached)
        repo.git("crypt", "unlock", str(tmp_path / "key"))
        assert first_seen(repo, "dentist") == str(days_ago(9)) and repo.memory.audit() == []


class TestWithoutTheKey:
    @pytest.mark.parametrize("kind", mostly_slow(["locked clone", "server", "key is gone"]))
    def test_no_reader_answers_as_if_it_had_read_the_history(self, secret, key, tmp_path, kind):
        options = ["--bare"] if kind == "server" else []
        repo = secret if kind == "key is gone" else secret.clone(tmp_path / "clone", *options)
        key.unlink()
        for command in ("blame", "log", "diff HEAD~..HEAD", "search dentist", "show HEAD", "at HEAD"):
            done = repo.cli(*command.split())
            assert done.returncode == 2 and "MEMORY.md is stored through a git filter" in done.stderr, command
        assert repo.cli("blame", "CLAUDE.md").returncode == 0

    @pytest.mark.slow
    def test_a_server_takes_the_push_and_its_audit_says_what_it_did_not_check(self, secret, tmp_path):
        server = Repo.create(tmp_path / "server.git", "--bare")
        server.memory.init()
        secret.git("push", "-q", str(server.path), "main")
        findings = server.memory.audit()
        assert {(finding.rule, finding.level) for finding in findings} == {("unreadable", "warning")}
        assert "was not checked" in findings[-1].message

    def test_a_mark_cannot_hide_the_loss_of_a_readable_file(self, repo):
        repo.write(".gitattributes", "LEDGER.md filter=git-crypt\n")
        repo.write("LEDGER.md", b"\0GITCRYPT\0gone")
        assert repo.commit().returncode != 0
        repo.save()
        assert ("unreadable", "error") in {(finding.rule, finding.level) for finding in repo.memory.audit()}

    def test_an_attribute_alone_excuses_nothing(self, repo):
        repo.save({".gitattributes": ATTRIBUTES, "MEMORY.md": memory(UNSOURCED)})
        assert [finding.rule for finding in repo.memory.audit()] == ["unsourced-number"]

    def test_a_run_leaves_the_file_as_it_is(self, secret, tmp_path):
        clone = secret.clone(tmp_path / "clone")
        with pytest.raises(FileError, match="unlocked"):
            run(clone, "true")
        assert clone.git("diff", secret.head, "--", "MEMORY.md") == ""

    @pytest.mark.slow
    def test_no_cache_outlives_a_lock_or_an_unlock(self, secret, key):
        secret.save(memory(UNSOURCED, DENTIST))

        def answers():
            (dentist,) = secret.memory.blame("MEMORY.md", grep="dentist") if key.exists() else [None]
            secret.memory.blame("TODO.md")  # this traces every memory file
            return dentist and dentist.first_seen.day, {finding.rule for finding in secret.memory.audit()}

        unlocked = (str(days_ago(9)), {"unsourced-number"})
        assert answers() == unlocked
        key.unlink()
        assert answers() == (None, {"unreadable"})
        key.touch()
        assert answers() == unlocked

    def test_what_follows_an_unreadable_version_may_be_older(self, secret):
        secret.git("rm", "-q", ".gitattributes")  # while the index has it, git still encrypts
        secret.git("add", "--renormalize", "MEMORY.md")
        secret.save(day=days_ago(2))
        assert first_seen(secret, "dentist") == f"at or before {days_ago(2)}"


def test_a_repository_without_a_filter_starts_no_process_for_one(repo, monkeypatch):
    repo.save({".gitattributes": "*.png filter=lfs -text\n", "MEMORY.md": memory(DENTIST)})
    commands = []
    for name in ("start_git", "run_git"):
        method = getattr(Repository, name)

        def watched(self, *arguments, method=method, **options):
            commands.extend(arguments)
            return method(self, *arguments, **options)

        monkeypatch.setattr(Repository, name, watched)
    assert repo.memory.blame() and repo.memory.log() and repo.memory.check(staged=True) == []
    assert "cat-file" in commands and not {"check-attr", "--filters"} & set(commands)
