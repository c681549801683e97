"""What becomes of a file that may not pass the gate. Our own text is masked; any other file is held back as it is."""

import os
import shlex

import pytest
from scripted_runs import copying_command
from support import (
    AWS_KEY,
    GITHUB_TOKEN,
    RARE_TOKEN,
    TODAY,
    mostly_slow,
    needs,
    run,
)


def test_no_copy_of_a_held_file_is_made_even_here(repo):
    run(repo, copying_command(repo, {"app.py": GITHUB_TOKEN}))
    run(repo, "true")
    assert GITHUB_TOKEN not in repo.objects and repo.status == "?? app.py"


class TestWhatGitCannotCommit:
    NESTED = "git init -q inner; echo x > inner/file"
    COMMITTED = f"{NESTED}; git -C inner add file; git -C inner commit -qm Start"

    @pytest.mark.parametrize(
        "script",
        mostly_slow([NESTED, COMMITTED, f"{COMMITTED}; git add -A", f"{COMMITTED}; git add -A; git commit -qm Add"]),
    )
    def test_a_nested_repository_is_a_need(self, repo, script):
        run(repo, script)
        (need,) = needs(repo, "held")
        assert "inner/ is a nested git repository" in need.text and "publish" not in need.action

    @pytest.mark.slow
    def test_it_stays_a_need_until_a_run_can_save_its_files(self, repo):
        run(repo, self.NESTED)
        run(repo, "true")
        assert len(needs(repo, "held")) == 1
        run(repo, "rm -rf inner/.git")
        assert repo.git("show", "HEAD:inner/file") == "x" and needs(repo, "held") == []

    @pytest.mark.slow
    @pytest.mark.parametrize(
        "fix", ["rm -rf inner/.git; git add inner; git commit -qm Add", "echo inner >> .gitignore"]
    )
    def test_the_owners_fix_ends_the_need(self, repo, fix):
        run(repo, self.NESTED)
        repo.run("sh", "-c", fix)
        assert needs(repo, "held") == []

    def test_the_owners_own_nested_repository_is_no_need(self, repo):
        repo.run("sh", "-c", self.NESTED)
        run(repo, "true")
        assert needs(repo, "held") == []

    @pytest.mark.slow
    def test_one_that_is_lost_with_its_clone_is_a_need_at_the_desk(self, repo, origin, tmp_path):
        assert repo.run("sh", "-c", f"GITMEMORY_THROWAWAY=1 gitmemory run -- sh -c '{self.NESTED}'").returncode == 2
        (need,) = needs(origin.clone(tmp_path / "desk"), "held")
        assert "deleted with the clone" in need.text and "publish" not in need.action

    @pytest.mark.slow
    @pytest.mark.skipif(os.geteuid() == 0, reason="root can read every file")
    def test_an_unreadable_file_is_a_need_until_a_run_can_save_it(self, repo):
        run(repo, "echo x > work.txt; chmod 0 work.txt")
        (need,) = needs(repo, "held")
        assert "work.txt cannot be read" in need.text
        (repo.path / "work.txt").chmod(0o644)
        run(repo, "true")
        assert repo.git("show", "HEAD:work.txt") == "x" and needs(repo, "held") == []


class TestAHeldFile:
    @pytest.fixture(autouse=True)
    def held(self, repo, origin):
        repo.save({"app.py": "one\n"})
        run(repo, f"echo {AWS_KEY} >> app.py")

    @pytest.mark.slow
    def test_the_need_gives_the_command_that_publishes_it(self, repo, origin):
        (need,) = needs(repo, "held")
        assert "app.py contains an AWS access key on line 2" in need.text
        assert repo.run(*shlex.split(need.action.split("`")[1])).returncode == 0 and needs(repo, "held") == []
        run(repo, "echo more >> app.py")
        assert origin.git("show", "main:app.py") == f"one\n{AWS_KEY}\nmore"

    @pytest.mark.slow
    def test_another_clone_hears_of_it(self, origin, tmp_path):
        (need,) = needs(origin.clone(tmp_path / "desk"), "held")
        assert "in the clone that the agent runs in" in need.text

    def test_doctor_lists_it_but_does_not_fail(self, repo):
        done = repo.cli("doctor")
        assert done.returncode == 0 and "Waiting for the owner:\nheld " in done.stdout

    def test_the_next_run_is_told_and_may_mend_it(self, repo, origin):
        result = run(repo, "cat; sed -i 's/AKIA.*/from_env()/' app.py")
        assert "app.py contains an AWS access key" in result.output
        assert origin.git("show", "main:app.py") == "one\nfrom_env()" and needs(repo, "held") == []

    @pytest.mark.slow
    @pytest.mark.parametrize("sweep", ["git reset -q --hard", "git stash -q"])
    def test_it_outlives_the_next_runs_sweep(self, repo, sweep):
        run(repo, sweep)
        assert AWS_KEY in repo.read("app.py") and len(needs(repo, "held")) == 1

    @pytest.mark.slow
    def test_once_the_owner_edits_it_it_is_theirs(self, repo, origin):
        repo.write("app.py", "half a thought\n")
        run(repo, "true")
        assert origin.git("show", "main:app.py") == "one" and needs(repo, "held") == []


class TestOurOwnText:
    def test_only_the_new_secret_of_a_memory_file_is_masked_and_the_original_kept(self, repo, origin):
        repo.save(f"- {TODAY} Old {AWS_KEY}\r\n")
        result = run(repo, f"printf -- '- {TODAY} New {RARE_TOKEN}\\r\\n' >> MEMORY.md")
        assert repo.read() == f"- {TODAY} Old {AWS_KEY}\r\n- {TODAY} New [REDACTED]\r\n" and repo.status == ""
        original = repo.path / ".git/gitmemory/state/unmasked" / result.run / "MEMORY.md"
        assert RARE_TOKEN in original.read_text() and original.stat().st_mode & 0o777 == 0o600

    @pytest.mark.slow
    def test_the_record_the_conversation_and_a_delivery_hold_no_secret(self, repo, origin, monkeypatch):
        repo.save({".gitignore": ".env\n"})
        repo.configure('[deliveries.phone]\ncommand = "cat > ../sent"')
        repo.write(".env", 'export MAIL_PASSWORD="tundra walrus 9"\n')
        monkeypatch.setenv("SHOP_API_TOKEN", given := "0f1e2d3c4b5a69788796")
        said = f"/v2/$SHOP_API_TOKEN/sales \\033[1m{GITHUB_TOKEN}\\033[0m {RARE_TOKEN}, tundra walrus 9"
        script = f'printf "{said}" | tee /dev/stderr; echo "key=$SHOP_API_TOKEN" > "$GITMEMORY_METRICS"; exit 1'
        result = run(repo, script, task=f"Use {RARE_TOKEN}", conversation="a", transcript=True, deliver="phone")
        for text in (origin.objects, repo.read("../sent"), result.output, result.errors):
            assert "/v2/[REDACTED]/sales" in text
            assert not any(each in text for each in (given, GITHUB_TOKEN, RARE_TOKEN, "tundra walrus"))

    @pytest.mark.slow
    def test_a_given_secret_holds_back_a_file_of_any_form(self, repo, origin, monkeypatch):
        monkeypatch.setenv("SHOP_API_TOKEN", "0f1e2d3c4b5a69788796")
        run(repo, "echo \"get('/$SHOP_API_TOKEN')\" > a.py; git add -A; git commit -qm A; git push -q")
        assert (
            "contains the value of SHOP_API_TOKEN" in needs(repo, "held")[0].text and "0f1e2d3c" not in origin.objects
        )


def test_no_secret_is_committed_and_none_is_lost(repo):
    result = run(
        repo,
        f"echo '- {TODAY} Key {AWS_KEY}' >> MEMORY.md; echo K={AWS_KEY} > .env; echo {AWS_KEY}",
        task=AWS_KEY,
        transcript=True,
    )
    assert AWS_KEY not in repo.git("cat-file", "--batch-all-objects", "--batch") + result.output
    assert "[REDACTED]" in repo.read() and repo.status == "?? .env"
    assert AWS_KEY in repo.read(".env") and AWS_KEY in repo.read(
        f".git/gitmemory/state/unmasked/{result.run}/MEMORY.md"
    )
