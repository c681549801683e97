"""Asking the project's own pre-commit hooks about the files that the runner would commit."""

import pytest
from scripted_runs import LESSON, payments_and_lessons, write_hook
from support import TODAY, has_config_hooks, mostly_slow, needs, run, told

SCANNER = "#!/bin/sh\n! git diff --cached | grep acme_live_\n"


class TestTheProjectsHooks:
    WORK = f"echo acme_live_7d1f > client.py; for n in a b c; do echo $n > $n.py; done; {LESSON}"

    @pytest.mark.parametrize(
        "then", mostly_slow(["true", "git add -A; git commit -qm Work 2>&-", "git add -A; git commit -qnm Work"])
    )
    def test_only_what_they_refuse_is_held_back(self, repo, origin, then):
        write_hook(repo, ".git/hooks/pre-commit", SCANNER)
        run(repo, f"{self.WORK}; {then}")
        assert (
            "acme_live_" not in origin.objects
            and repo.status == "?? client.py"
            and payments_and_lessons(origin) == (0, 1)
        )
        assert "client.py was refused by the project's pre-commit hook" in needs(repo, "held")[0].text

    @pytest.mark.slow
    def test_a_commit_that_passed_them_stays(self, repo, origin):
        write_hook(repo, ".git/hooks/pre-commit", SCANNER)
        assert (
            run(repo, "echo a > a.py; git add a.py; git commit -qm One; echo b >> a.py; git commit -qam Two").notes
            == []
        )
        assert origin.git("log", "-2", "--skip=1", "--format=%s") == "Two\nOne"

    @pytest.mark.slow
    def test_the_memory_goes_out_past_one_that_refuses_everything_and_the_run_says_so(self, repo, origin):
        write_hook(repo, ".git/hooks/pre-commit", "exit 1\n")
        run(repo, f"echo a > a.py; {LESSON}; rm .git/hooks/pre-commit")
        assert (
            payments_and_lessons(origin) == (0, 1)
            and repo.status == "?? a.py"
            and "skipped that hook" in told(repo, "trouble")
        )

    def test_what_one_rewrites_is_put_back(self, repo, origin):
        repo.save({"old.py": "old\n"})
        repo.write("draft.txt", "the owner's")
        write_hook(repo, ".git/hooks/pre-commit", "#!/bin/sh\necho formatted | tee new.py old.py draft.txt > cache\n")
        run(repo, "printf 'x=1\\r\\n' > new.py")
        assert [repo.read(each) for each in ("new.py", "old.py", "draft.txt")] == ["x=1\r\n", "old\n", "the owner's"]
        assert "formatted" not in origin.objects and "new.py" in origin.git("ls-tree", "main")

    @pytest.mark.slow
    def test_a_run_that_dies_while_one_has_its_files_loses_nothing(self, repo, origin):
        script = (
            '#!/bin/sh\n[ -e ../once ] && exit; touch ../once; git checkout -q HEAD -- .; kill -9 "$(cat ../runner)"\n'
        )
        write_hook(repo, ".git/hooks/pre-commit", script)
        repo.cli("run", "--", "sh", "-c", f"echo $PPID > ../runner; echo '- {TODAY} short titles' >> MEMORY.md")
        assert "short titles" not in repo.read()
        run(repo, "true")
        assert payments_and_lessons(origin) == (0, 1)

    @pytest.mark.slow
    @pytest.mark.skipif(not has_config_hooks(), reason="needs git 2.54")
    def test_one_in_gits_config_counts_too_and_none_stops_the_saving(self, repo, origin):
        write_hook(repo, "../scan", SCANNER)
        for event, command in {"pre-commit": "../scan", "reference-transaction": "[ ! -e ../broken ] #"}.items():
            repo.git("config", f"hook.my-{event}.event", event)
            repo.git("config", f"hook.my-{event}.command", command)
        run(repo, f"{self.WORK}; touch ../broken")
        assert repo.status == "?? client.py" and "short titles" in repo.git("show", "HEAD:MEMORY.md")
