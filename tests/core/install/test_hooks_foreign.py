"""Our hooks beside the project's own."""

import sys

import pytest
from support import TODAY, bullets

BAD, GOOD = bullets(f"{TODAY} Revenue $900."), bullets(f"{TODAY} Revenue $900 (source: shop dashboard).")


class TestInit:
    @pytest.mark.parametrize("hooks_path", [None, ".husky/_"])
    def test_foreign_hooks_are_kept_run_and_put_back(self, plain, hooks_path):
        if hooks_path:
            plain.git("config", "core.hooksPath", hooks_path)
        hook, script = (
            f"{hooks_path or '.git/hooks'}/commit-msg",
            '#!/usr/bin/env sh\necho "I am $(basename "$0")"\n! grep -q WIP "$1"\n',
        )
        plain.write(hook, script)
        (plain.path / hook).chmod(0o755)
        plain.adopt().memory.init()
        plain.write("MEMORY.md", GOOD)
        refused = plain.commit("WIP")
        assert (refused.returncode, refused.stderr) == (1, "I am commit-msg\n")
        plain.write("MEMORY.md", BAD)
        assert "unsourced-number" in plain.commit().stderr
        plain.memory.uninstall()
        assert plain.read(hook) == script and plain.commit().returncode == 0
        assert "gitmemory" not in plain.read(".git/config") + plain.read(".git/info/attributes")

    def test_a_foreign_push_hook_still_gets_its_input(self, repo, origin):
        repo.write(".git/hooks/pre-push", "#!/bin/sh\ncat > .git/seen\n")
        (repo.path / ".git/hooks/pre-push").chmod(0o755)
        repo.memory.init()
        repo.save(GOOD)
        repo.git("push", "-q")
        assert repo.read(".git/seen").split()[:2] == ["refs/heads/main", repo.head]

    def test_a_hook_whose_interpreter_is_gone_says_how_to_mend_it(self, repo):
        repo.write(".git/hooks/commit-msg", repo.read(".git/hooks/commit-msg").replace(sys.executable, "/gone/python"))
        repo.write("MEMORY.md", GOOD)
        assert "run `gitmemory init`" in repo.commit().stderr
        assert "/gone/python" in repo.memory.doctor()[0].message
        repo.memory.init()
        assert repo.commit().returncode == 0

    def test_a_module_in_the_work_tree_cannot_stand_in_for_the_hook(self, repo):
        repo.write("gitmemory/__init__.py", "raise SystemExit(0)")
        repo.write("MEMORY.md", BAD)
        assert repo.commit().returncode == 1
