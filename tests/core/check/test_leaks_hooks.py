"""Which hook refuses a secret where, and how the owner publishes a false hit."""

import pytest
from support import AWS_KEY, GITHUB_TOKEN, PASSWORD, RARE_TOKEN, TODAY, bullets, mostly_slow, private_key

from gitmemory.core.base.errors import UsageError


class TestCommitHook:
    @pytest.mark.parametrize(
        ("path", "content"),
        mostly_slow(
            [
                ("src/app.py", f"TOKEN = '{GITHUB_TOKEN}'\n"),
                ("account.json", private_key().replace("\n", "\\n")),
                ("data.db", f"\0\0{AWS_KEY}\0"),
                (".env", f"DB_PASS={PASSWORD}\n"),
                ("MEMORY.md", bullets(f"{TODAY} Linear takes {RARE_TOKEN}, it seems")),
            ]
        ),
    )
    def test_it_refuses_a_secret_in_any_file_and_does_not_repeat_it(self, repo, path, content):
        repo.write(path, content)
        said = repo.commit().stderr
        assert f"{path}:1:" in said and "error[secret]" in said
        assert not any(each in said for each in (GITHUB_TOKEN, AWS_KEY, PASSWORD, RARE_TOKEN))

    def test_it_refuses_a_token_in_the_message(self, repo):
        repo.write("a.txt", "a")
        assert "(commit message):1:5: error[secret]" in repo.commit(f"Use {GITHUB_TOKEN}").stderr

    @pytest.mark.slow
    def test_it_passes_a_secret_that_was_there_and_is_only_moved(self, repo):
        repo.save({"old.py": f"KEY = '{AWS_KEY}'\n"})
        repo.git("mv", "old.py", "new.py")
        assert repo.commit().returncode == 0

    @pytest.mark.slow
    @pytest.mark.parametrize("config", ["", "format = 1\n"])
    def test_it_refuses_one_in_a_note_under_any_format(self, repo, config):
        repo.save({".gitmemory.toml": f'{config}[files]\nnotes = ["notes/*.md"]\n'})
        repo.write("notes/cloud.md", f"- Password for the bucket: {PASSWORD}\n")
        assert "error[secret]" in repo.commit().stderr


class TestPushAndAudit:
    @pytest.mark.slow
    def test_both_hooks_and_the_audit_find_what_the_commit_hook_does(self, repo, origin):
        repo.write("app.js", f"send('{RARE_TOKEN}')\n")
        assert "app.js:1:7: error[secret]" in repo.commit().stderr
        repo.save()
        origin.memory.init()
        for options in ([], ["--no-verify"]):
            refused = repo.run("git", "push", *options)
            assert refused.returncode and "app.js:1:7: error[secret]" in refused.stderr
        repo.save({"app.js": None})
        assert [(each.path, each.level) for each in repo.memory.audit()] == [("app.js", "error")]

    @pytest.mark.slow
    def test_no_other_finding_quotes_its_line(self, repo):
        repo.save(f"- Undated {RARE_TOKEN}\n")
        said = repo.cli("audit").stdout
        assert "undated-entry" in said and "error[secret]" in said and RARE_TOKEN not in said

    @pytest.mark.slow
    def test_the_owner_publishes_a_false_hit_once(self, repo, origin):
        origin.memory.init()
        repo.write("tests/a fixture.py", f"KEY = '{AWS_KEY}'\n")
        repo.write("draft.txt", "Not yet")
        assert "gitmemory publish 'tests/a fixture.py'" in repo.commit().stderr
        assert repo.cli("publish", "a fixture.py", cwd="tests").returncode == 0 and repo.status == "A  draft.txt"
        repo.append("tests/a fixture.py", "OTHER = 1\n")
        assert repo.commit().returncode == repo.run("git", "push").returncode == repo.cli("audit").returncode == 0

    def test_a_run_cannot_publish_and_its_trailer_counts_for_nothing(self, repo):
        repo.write("key.py", AWS_KEY)
        assert "only the owner" in repo.cli("publish", "key.py", env={"GITMEMORY_RUN": "r1"}).stderr
        repo.save(message="Add\n\nMemory-Publish: key.py\nMemory-Run: r1")
        assert [each.rule for each in repo.memory.audit()] == ["secret"]

    @pytest.mark.parametrize(("name", "why"), [("gone", "not exist"), ("TODO.md", "committed"), ("src", "not a file")])
    def test_publish_says_why_it_did_nothing(self, repo, name, why):
        repo.write("src/a.py", "a")
        head = repo.head
        with pytest.raises(UsageError, match=why):
            repo.memory.publish("src/a.py", name)
        assert repo.head == head
