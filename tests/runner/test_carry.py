"""A run among code: feature branches, other worktrees, and the repository's own hooks, signing and checkout."""

import os
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from support import TODAY, Repo, has_config_hooks, needs, problems, run, told, wait_until

PAYMENT = 'gitmemory ledger add "-3.50 USD" "CI minutes" --source "the billing page"'
LESSON = 'gitmemory add "Lesson: short titles sell"'
FIX = "git checkout -qb fix; echo fix > login.py"
PUSHED = "git add -A; git commit -qm Fix; git push -qu origin fix"
SCANNER = "#!/bin/sh\n! git diff --cached | grep acme_live_\n"


def hook(repo, path, script):
    repo.write(path, script)
    (repo.path / path).chmod(0o755)


def counts(origin):
    memory = origin.git("show", "main:LEDGER.md", "main:MEMORY.md")
    return memory.count("CI minutes"), memory.count("short titles")


class TestFeatureBranches:
    @pytest.mark.parametrize(
        "script",
        [
            f"{FIX}; {PUSHED}; {PAYMENT}; {LESSON}",
            f"{FIX}; {PAYMENT}; {LESSON}; {PUSHED}",
            f"{FIX}; {PAYMENT}; {LESSON}; {PUSHED}; git checkout -q main; git branch -qD fix",
            f"{PAYMENT}; {FIX}; {PUSHED}; {LESSON}; git stash -q; git checkout -q main",
            f"""{FIX}; echo '| {TODAY} | -3.00 USD | CI minutes | the billing page |' >> LEDGER.md; {LESSON}; {PUSHED}
            sed -i s/-3.00/-3.50/ LEDGER.md""",
            f"git worktree add -qb fix ../tree; cd ../tree; echo fix > login.py; {PAYMENT}; {LESSON}; {PUSHED}",
        ],
    )
    def test_the_memory_comes_home_and_the_code_does_not(self, repo, origin, script):
        run(repo, script)
        assert counts(origin) == (1, 1) and str(repo.memory.ledger().balances["USD"]) == "-3.50"
        assert "login.py" in origin.git("ls-tree", "fix") and "login.py" not in origin.git("ls-tree", "main")
        assert (repo.git("branch", "--show-current"), repo.status, problems(repo)) == ("main", "", [])

    def test_it_is_no_misuse_and_is_left_as_it_was(self, repo, origin):
        run(repo, f"{FIX}; {PUSHED}; {PAYMENT}")
        assert told(repo, "rescue") == "" and repo.memory.audit().backstops == []
        run(repo, "git checkout -q fix; echo more >> login.py")
        assert repo.git("rev-parse", "fix") == origin.git("rev-parse", "fix") and "+more" in repo.history("--all")

    def test_an_edit_a_tick_and_a_note_come_home_too_but_not_the_charter(self, repo, origin):
        repo.configure('[files]\nnotes = ["notes/*.md"]')
        repo.save({"TODO.md": "- [ ] Fix login\n- [ ] Ship\n"})
        repo.git("branch", "fix")
        repo.save({"TODO.md": "- [ ] Fix login\n- [ ] Ship\n- [ ] Rest\n"})
        script = "git checkout -q fix; sed -i '1s/\\[ \\]/[x]/' TODO.md; mkdir notes; echo '- Seen' > notes/a.md"
        run(repo, f"{script}; echo Bold >> CLAUDE.md; git add -A; git commit -qm Fix -m 'Charter-Change: bolder'")
        assert (
            origin.git("show", "main:TODO.md", "main:notes/a.md") == "- [x] Fix login\n- [ ] Ship\n- [ ] Rest\n- Seen"
        )
        assert "Bold" not in repo.read("CLAUDE.md")

    def test_the_owners_uncommitted_entry_does_not_ride_along(self, repo, origin):
        repo.memory.add("The owner is thinking of selling")
        run(repo, f"{FIX}; {LESSON}; git add -A; git commit -qm Fix")
        assert counts(origin) == (0, 1) and "selling" not in origin.objects and "selling" in repo.read()

    @pytest.mark.parametrize("how", ["--squash", "--no-ff"])
    @pytest.mark.parametrize("where", ["host", "desk", "run"])
    def test_it_is_there_once_however_the_branch_is_merged(self, repo, origin, phone, how, where):
        run(repo, f"{FIX}; {PAYMENT}; {LESSON}; {PUSHED}")
        run(repo, 'gitmemory ledger add "+9 USD" Sale --source "the till"; gitmemory add "Lesson: ship early"')
        merge = f"git merge -q {how} --no-commit origin/fix; git commit -qm Merged"
        if where == "host":  # which has no driver of ours, and where someone keeps both sides of a conflict
            phone.write(".git/info/attributes", "*.md merge=union\n")
            phone.git("pull", "-q")
            phone.run("sh", "-c", f"{merge}; echo '{self.row(repo)}' >> LEDGER.md; git commit -qam Both; git push -q")
        elif where == "desk":
            repo.run("sh", "-c", merge)
            assert repo.read("LEDGER.md").count("CI minutes") == 1
        run(repo, merge if where == "run" else "true")
        assert counts(origin) == (1, 1) and "login.py" in origin.git("ls-tree", "main") and origin.head == repo.head
        assert [each for each in repo.memory.audit() if each.level == "error"] == []

    def row(self, repo):
        return next(line for line in repo.read("LEDGER.md").splitlines() if "CI minutes" in line)

    def test_a_merge_does_not_bring_back_what_was_dropped_since(self, repo, origin):
        run(repo, f"{FIX}; {LESSON}; {PUSHED}")
        run(repo, "sed -i /titles/d MEMORY.md; gitmemory add 'Lesson: ship early'")
        repo.git("merge", "-q", "--no-edit", "fix")
        assert "short titles" not in repo.read()

    def test_a_pushed_branch_may_be_rebased_or_deleted(self, repo, origin):
        for name in ("feature", "merged"):
            repo.git("checkout", "-qb", name, "main")
            repo.save({f"{name}.py": "f\n"})
            repo.git("push", "-qu", "origin", name)
        repo.git("checkout", "-q", "main")
        repo.save({"other.py": "m\n"})
        run(repo, "git branch -qD merged; git checkout -q feature; git rebase -q main; git push -q --force-with-lease")
        assert repo.git("rev-parse", "feature") == origin.git("rev-parse", "feature") and told(repo, "rescue") == ""
        assert "other.py" in origin.git("ls-tree", "feature") and repo.git("branch", "--list", "merged") == ""


def test_what_the_owner_does_in_another_worktree_during_a_run_stays_done(repo, tmp_path):
    repo.git("worktree", "add", "-qb", "mine", str(tmp_path / "desk"))
    desk = Repo(tmp_path / "desk")
    desk.write("old.txt", "old")
    desk.git("stash", "-qu", "-m", "an old one")
    with ThreadPoolExecutor() as pool:
        running = pool.submit(run, repo, "touch ../started; while [ ! -e ../go ]; do sleep 0.05; done")
        wait_until((tmp_path / "started").exists)
        desk.git("stash", "pop", "-q")
        desk.git("stash", "-qu", "-m", "my draft")
        tip = desk.save({"a.txt": "a"})
        (tmp_path / "go").touch()
    assert running.result().notes == [] and desk.head == tip
    assert desk.git("stash", "list", "--format=%s") == "On mine: my draft"


class TestTheProjectsHooks:
    WORK = f"echo acme_live_7d1f > client.py; for n in a b c; do echo $n > $n.py; done; {LESSON}"

    @pytest.mark.parametrize(
        "then", ["true", "git add -A; git commit -qm Work 2>&-", "git add -A; git commit -qnm Work"]
    )
    def test_only_what_they_refuse_is_held_back(self, repo, origin, then):
        hook(repo, ".git/hooks/pre-commit", SCANNER)
        run(repo, f"{self.WORK}; {then}")
        assert "acme_live_" not in origin.objects and repo.status == "?? client.py" and counts(origin) == (0, 1)
        assert "client.py was refused by the project's pre-commit hook" in needs(repo, "held")[0].text

    def test_a_commit_that_passed_them_stays(self, repo, origin):
        hook(repo, ".git/hooks/pre-commit", SCANNER)
        assert (
            run(repo, "echo a > a.py; git add a.py; git commit -qm One; echo b >> a.py; git commit -qam Two").notes
            == []
        )
        assert origin.git("log", "-2", "--skip=1", "--format=%s") == "Two\nOne"

    def test_the_memory_goes_out_past_one_that_refuses_everything_and_the_run_says_so(self, repo, origin):
        hook(repo, ".git/hooks/pre-commit", "exit 1\n")
        run(repo, f"echo a > a.py; {LESSON}; rm .git/hooks/pre-commit")
        assert counts(origin) == (0, 1) and repo.status == "?? a.py" and "went past that hook" in told(repo, "trouble")

    def test_what_one_rewrites_is_put_back(self, repo, origin):
        repo.save({"old.py": "old\n"})
        repo.write("draft.txt", "the owner's")
        hook(repo, ".git/hooks/pre-commit", "#!/bin/sh\necho formatted | tee new.py old.py draft.txt > cache\n")
        run(repo, "printf 'x=1\\r\\n' > new.py")
        assert [repo.read(each) for each in ("new.py", "old.py", "draft.txt")] == ["x=1\r\n", "old\n", "the owner's"]
        assert "formatted" not in origin.objects and "new.py" in origin.git("ls-tree", "main")

    def test_a_run_that_dies_while_one_has_its_files_loses_nothing(self, repo, origin):
        script = (
            '#!/bin/sh\n[ -e ../once ] && exit; touch ../once; git checkout -q HEAD -- .; kill -9 "$(cat ../runner)"\n'
        )
        hook(repo, ".git/hooks/pre-commit", script)
        repo.cli("run", "--", "sh", "-c", f"echo $PPID > ../runner; echo '- {TODAY} short titles' >> MEMORY.md")
        assert "short titles" not in repo.read()
        run(repo, "true")
        assert counts(origin) == (0, 1)

    @pytest.mark.skipif(not has_config_hooks(), reason="needs git 2.54")
    def test_one_in_gits_config_counts_too_and_none_stops_the_saving(self, repo, origin):
        hook(repo, "../scan", SCANNER)
        for event, command in {"pre-commit": "../scan", "reference-transaction": "[ ! -e ../broken ] #"}.items():
            repo.git("config", f"hook.my-{event}.event", event)
            repo.git("config", f"hook.my-{event}.command", command)
        run(repo, f"{self.WORK}; touch ../broken")
        assert repo.status == "?? client.py" and "short titles" in repo.git("show", "HEAD:MEMORY.md")


class TestTrackedHooks:
    @pytest.fixture
    def team(self, plain):
        for name in ("commit-msg", "pre-commit"):
            hook(plain, f".githooks/{name}", '#!/bin/sh\necho "the team\'s ${0##*/}" >&2\n')
        plain.git("config", "core.hooksPath", ".githooks")
        plain.save()
        return plain

    def assert_both_run(self, repo):
        repo.append("MEMORY.md", "- Undated\n")
        said = repo.commit().stderr
        assert [said.count(each) for each in ("team's pre-commit", "team's commit-msg", "error[undated")] == [1, 1, 1]
        repo.git("reset", "-q", "--hard")

    def test_init_leaves_them_as_they_are_and_uninstall_leaves_no_trace(self, team, tmp_path):
        config, folder = team.read(".git/config"), team.git("rev-parse", "HEAD:.githooks")
        team.adopt()
        assert team.git("rev-parse", "HEAD:.githooks") == folder and team.memory.init() == team.memory.doctor() == []
        team.git("config", "core.hooksPath", ".githooks")  # as the team's set-up script does again and again
        team.git("worktree", "add", "-q", str(tmp_path / "linked"))
        self.assert_both_run(team)
        self.assert_both_run(Repo(tmp_path / "linked"))
        team.memory.uninstall()
        assert team.read(".git/config").replace('[merge "gitmemory"]\n', "") == config and team.status == ""

    def test_a_run_in_a_new_clone_changes_none_of_them(self, team, tmp_path):
        clone = team.adopt().clone(tmp_path / "it's [a] clone")
        clone.git("config", "core.hooksPath", ".githooks")
        clone.git("remote", "remove", "origin")
        run(clone, "echo x > parser.py; git add -A; git commit -qm Parser")
        assert clone.git("show", "--format=%s", "--name-only", "HEAD~").split() == ["Parser", "parser.py"]
        assert told(clone, "rescue") == clone.status == ""
        self.assert_both_run(clone)

    def test_they_still_run_after_a_move_and_ours_are_put_back(self, team, tmp_path):
        moved = Repo(team.adopt().path.rename(tmp_path / "moved"))
        moved.write("a.txt", "a")
        assert "team's commit-msg" in moved.commit().stderr and "hooks" in problems(moved)
        moved.memory.init()
        self.assert_both_run(moved)

    @pytest.mark.parametrize("is_committed", [True, False])
    def test_a_hook_that_an_earlier_release_put_there_is_not_run_twice(self, team, repo, is_committed):
        team.adopt().memory.uninstall()
        (team.path / ".githooks/commit-msg").rename(team.path / ".githooks/commit-msg.before-gitmemory")
        hook(team, ".githooks/commit-msg", repo.read(".git/hooks/commit-msg").replace(sys.executable, "/gone/python"))
        if is_committed:
            team.save()
        run(team, "true")
        assert team.status == ""
        self.assert_both_run(team)


@pytest.mark.skipif(not shutil.which("ssh-keygen"), reason="needs ssh-keygen")
class TestSigning:
    @pytest.fixture(autouse=True)
    def signing(self, repo, origin, tmp_path):
        repo.run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", "../key")
        for name, value in {
            "gpg.format": "ssh",
            "user.signingKey": str(tmp_path / "key"),
            "commit.gpgSign": "true",
        }.items():
            repo.git("config", name, value)

    def test_every_commit_that_a_run_pushes_is_signed(self, repo, origin, phone):
        theirs = phone.save({"theirs.txt": "x"})
        script = "git -C ../phone push -q; echo a > a.txt; echo A=1 > .env; git add -A; git commit -qm Work"
        run(repo, script)
        made = origin.git("rev-list", "main", f"^{theirs}").split()
        assert len(made) == 3 and all("gpgsig" in origin.git("cat-file", "commit", each) for each in made)

    def test_a_key_that_is_gone_costs_no_work(self, repo, origin, tmp_path):
        (tmp_path / "key").unlink()
        run(repo, LESSON)
        assert counts(origin) == (0, 1) and "are not signed" in told(repo, "trouble")


@pytest.mark.parametrize("options", [[], ["--sparse-index"]])
def test_a_sparse_checkout_stays_sparse_through_a_pull(repo, origin, phone, options):
    phone.save({"web/a.js": "one\n", "web/b.js": "one\n", "api/a.py": "one\n"})
    phone.git("push", "-q")
    repo.git("pull", "-q")
    repo.git("sparse-checkout", "set", "--cone", *options, "api")
    phone.save({"web/a.js": "two\n", "web/b.js": None, "web/c.js": "new\n", "api/a.py": "two\n"})
    phone.git("push", "-q")
    assert run(repo, "echo three >> api/a.py").notes == run(repo, "true").notes == []
    assert not (repo.path / "web").exists() and repo.status == ""
    assert origin.git("show", "main:web/a.js", "main:web/c.js", "main:api/a.py") == "two\nnew\ntwo\nthree"


class TestIgnoredFiles:
    @pytest.fixture(autouse=True)
    def ignored(self, repo):
        repo.save({".gitignore": ".env\ndata/\n*.lock\n"})
        for name in (".env", "data/deep/shop.db", "job.lock"):
            repo.write(name, f"the owner's {name}")

    @pytest.mark.parametrize("sweep", ["git clean -fdxq", "git -C data/.. clean -fdXq", "git stash -qa"])
    def test_they_outlive_a_sweep(self, repo, origin, sweep):
        run(repo, sweep)
        assert [repo.read(name) for name in (".env", "data/deep/shop.db")] == [
            "the owner's .env",
            "the owner's data/deep/shop.db",
        ]
        assert "the owner's" not in origin.history("main", "--", ":!runs") and "put back" in told(repo, "rescue")

    def test_one_that_the_agent_deletes_by_name_stays_deleted(self, repo):
        assert run(repo, "rm job.lock").notes == [] and not (repo.path / "job.lock").exists()
        assert (repo.path / ".env").stat().st_nlink == 1

    def test_a_folder_too_large_to_keep_is_named(self, repo):
        for number in range(1000):
            repo.write(f"data/{number}", "")
        assert "`git clean` removed data/" in run(repo, "git clean -fdxq").notes[0]


def test_one_conversation_is_in_no_other_prompt(repo):
    refused = 'gitmemory add "The Larkspur visit costs 90 USD"'
    run(repo, f"{refused} 2>&-; echo Your Larkspur visit is at noon", task="When is Larkspur?", conversation="ada")
    failure = '{"type": "result", "is_error": true, "result": "Larkspur is closed"}'
    run(repo, f"echo '{failure}'", task="And then?", conversation="ada")
    for conversation in ("ben", ""):
        run(repo, "cat > ../prompt", conversation=conversation)
        assert "Larkspur" not in repo.read("../prompt")
    assert "visit is at noon" in run(repo, "cat", conversation="ada").output


def test_a_process_that_the_agent_leaves_is_ended_or_named(repo):
    script = "(trap '' TERM; exec sleep 60) & echo $!; setsid sleep 61 & echo $!; sleep 0.2"
    result = run(repo, script)
    helper, daemon = map(int, result.output.split())
    os.kill(daemon, 9)
    assert f"(sleep {helper}) running, and the run ended" in result.notes[0] and f"(sleep {daemon})" in result.notes[1]
    wait_until(lambda: not psutil.pid_exists(helper) or psutil.Process(helper).status() == psutil.STATUS_ZOMBIE)
