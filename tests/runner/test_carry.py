"""A run on a feature branch: the memory comes home, and the code does not."""

import pytest
from scripted_runs import LESSON, payments_and_lessons
from support import TODAY, mostly_slow, problems, run, told

PAYMENT = 'gitmemory ledger add "-3.50 USD" "CI minutes" --source "the billing page"'
FIX = "git checkout -qb fix; echo fix > login.py"
PUSHED = "git add -A; git commit -qm Fix; git push -qu origin fix"


class TestFeatureBranches:
    @pytest.mark.parametrize(
        "script",
        mostly_slow(
            [
                f"{FIX}; {PAYMENT}; {LESSON}; {PUSHED}",
                f"{FIX}; {PUSHED}; {PAYMENT}; {LESSON}",
                f"{FIX}; {PAYMENT}; {LESSON}; {PUSHED}; git checkout -q main; git branch -qD fix",
                f"{PAYMENT}; {FIX}; {PUSHED}; {LESSON}; git stash -q; git checkout -q main",
                f"""{FIX}; echo '| {TODAY} | -3.00 USD | CI minutes | the billing page |' >> LEDGER.md; {LESSON}; {PUSHED}
            sed -i s/-3.00/-3.50/ LEDGER.md""",
                f"git worktree add -qb fix ../tree; cd ../tree; echo fix > login.py; {PAYMENT}; {LESSON}; {PUSHED}",
            ]
        ),
    )
    def test_the_memory_comes_home_and_the_code_does_not(self, repo, origin, script):
        run(repo, script)
        assert payments_and_lessons(origin) == (1, 1) and str(repo.memory.ledger().balances["USD"]) == "-3.50"
        assert "login.py" in origin.git("ls-tree", "fix") and "login.py" not in origin.git("ls-tree", "main")
        assert (repo.git("branch", "--show-current"), repo.status, problems(repo)) == ("main", "", [])

    @pytest.mark.slow
    def test_it_is_no_misuse_and_is_left_as_it_was(self, repo, origin):
        run(repo, f"{FIX}; {PUSHED}; {PAYMENT}")
        assert told(repo, "rescue") == "" and repo.memory.audit().backstops == []
        run(repo, "git checkout -q fix; echo more >> login.py")
        assert repo.git("rev-parse", "fix") == origin.git("rev-parse", "fix") and "+more" in repo.history("--all")

    @pytest.mark.slow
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

    @pytest.mark.slow
    def test_the_owners_uncommitted_entry_does_not_ride_along(self, repo, origin):
        repo.memory.add("The owner is thinking of selling")
        run(repo, f"{FIX}; {LESSON}; git add -A; git commit -qm Fix")
        assert payments_and_lessons(origin) == (0, 1) and "selling" not in origin.objects and "selling" in repo.read()

    @pytest.mark.slow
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
        assert (
            payments_and_lessons(origin) == (1, 1)
            and "login.py" in origin.git("ls-tree", "main")
            and origin.head == repo.head
        )
        assert [each for each in repo.memory.audit() if each.level == "error"] == []

    def row(self, repo):
        return next(line for line in repo.read("LEDGER.md").splitlines() if "CI minutes" in line)

    @pytest.mark.slow
    def test_a_merge_does_not_bring_back_what_was_dropped_since(self, repo, origin):
        run(repo, f"{FIX}; {LESSON}; {PUSHED}")
        run(repo, "sed -i /titles/d MEMORY.md; gitmemory add 'Lesson: ship early'")
        repo.git("merge", "-q", "--no-edit", "fix")
        assert "short titles" not in repo.read()

    @pytest.mark.slow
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
