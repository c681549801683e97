"""Finding the auto memory that a project left behind. The client names it after the path, so a rename loses it."""

import re
import shutil

import pytest
from auto_memory import Client, topic
from support import Repo


class TestARenamedProject:
    def renamed(self, project, name="new name's"):
        return Client(Repo(project.path.rename(project.path.with_name(name))))

    @pytest.mark.parametrize("has_git", [True, False])
    def test_it_is_told_a_command_that_brings_the_memory_and_its_history(self, plain, has_git):
        plain.save({"README.md": "A shop\n"})
        if not has_git:
            shutil.rmtree(plain.path / ".git")
        before = Client(plain)
        before.write("deploy.md", topic("deploy"))
        after = self.renamed(plain)
        told = after.hook("SessionStart", "two")
        assert f"moved from {plain.path}" in told and "left behind" in after.project.cli("--auto", "blame").stderr
        assert after.project.run("sh", "-c", re.search(r"`(.*)`", told)[1]).returncode == 0
        assert after.hook("SessionStart", "three") == "" and after.files == before.files
        assert after.subjects == ["Claude Code session one"]

    def test_another_project_is_told_nothing_and_nor_is_a_second_clone(self, plain, tmp_path):
        plain.save({"README.md": "A shop\n"})
        Client(plain).found_with("deploy")
        assert Client(plain.clone(tmp_path / "clone")).hook("SessionStart") == ""
        shutil.rmtree(plain.path)
        other = Repo.create(tmp_path / "other")
        other.save({"README.md": "A blog\n"})
        assert Client(other).hook("SessionStart") == ""
