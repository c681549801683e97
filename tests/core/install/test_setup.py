"""Where `init` starts a repository or a root."""

import subprocess

import pytest
from support import Repo


class TestInit:
    def test_it_starts_a_repository_and_is_repeatable(self, tmp_path):
        assert subprocess.run(["git", "memory", "init", "new agent"], cwd=tmp_path).returncode == 0
        repo = Repo(tmp_path / "new agent")
        repo.write("TODO.md", "mine")
        assert repo.memory.init() == [] and repo.read("TODO.md") == "mine" and repo.memory.doctor() == []

    def test_a_new_folder_inside_a_repository_is_a_root_of_it(self, plain):
        assert "agents/ann the root of a memory" in plain.cli("init", "agents/ann").stdout
        assert {each.name for each in plain.path.iterdir()} == {".git", "agents"}
        assert plain.commit().returncode == 0 and "agents/ann/MEMORY.md" in plain.git("ls-files")

    @pytest.mark.parametrize("why", ["ignored", "home", "git init"])
    def test_a_new_folder_that_the_repository_is_not_for_gets_its_own(self, plain, why):
        if why == "ignored":
            plain.write(".git/info/exclude", "agent/\n")
        if why == "git init":
            plain.git("init", "-q", "agent")
        plain.cli("init", "agent", env={"HOME": str(plain.path)} if why == "home" else None)
        assert {each.name for each in plain.path.iterdir()} == {".git", "agent"}
        assert (plain.path / "agent/.git/hooks/commit-msg").exists()
        assert not (plain.path / ".git/hooks/commit-msg").exists()

    def test_it_adopts_files_where_they_are(self, plain):
        files = {
            "memory/MEMORY.md": "- 40 old things\n",
            "OWNER_DIRECTIVE.md": "Be kind\n",
            "AGENTS.md": "Hi\n",
            "todo.md": "- a\n",
        }
        plain.save(files)
        plain.memory.init()
        assert {name: plain.read(name) for name in files} == files
        assert plain.read("CLAUDE.md").startswith("@AGENTS.md\n")
        assert plain.commit().returncode == 0 and plain.memory.audit() == []
        assert plain.memory.add("New").path == "memory/MEMORY.md"
