"""Beliefs that name files and functions which have since moved or gone."""

import pytest
from support import DISCLOSED


class TestCode:
    @pytest.fixture
    def coded(self, repo):
        repo.save({"src/auth.py": "def login(user):\n    return user\n", "tools/pack.sh": "tar c .\n"})
        return repo

    def told(self, repo):
        return [each.message for each in repo.memory.verify().doubts]

    @pytest.mark.parametrize("named", ["`tools/pack.sh`", "pack.sh", "./tools/pack.sh", "`tools/`"])
    def test_a_file_that_was_moved_or_deleted(self, coded, named):
        coded.memory.add(f"Releases are made by {named}", "fact")
        coded.save()
        assert self.told(coded) == []
        coded.git("mv", "tools", "bin")
        moved = coded.save()
        (told,) = self.told(coded) or [""]
        assert f"{moved[:8]} moved it to bin" in told or named == "pack.sh"
        coded.git("rm", "-qr", "bin")
        coded.save()
        assert "deleted it" in self.told(coded)[0] and "its file is gone" in coded.memory.brief().text

    @pytest.mark.parametrize("charter", ["CLAUDE.md", "src/AGENTS.md"])
    def test_a_charter_names_files_too(self, coded, charter):
        coded.save({charter: "- First run `tools/pack.sh`.\n"}, DISCLOSED)
        gone = coded.save({"tools/pack.sh": None})
        assert self.told(coded) == [f"tools/pack.sh does not exist: {gone[:8]} deleted it"]

    def test_a_name_that_its_file_has_lost(self, coded):
        coded.memory.add("Sessions start in `login()`, never in `logout()`", "fact", "src/auth.py")
        coded.save()
        coded.save({"src/auth.py": "def login(user, key):\n    return user\n"})
        assert self.told(coded) == []
        gone = coded.save({"src/auth.py": "def sign_in(user):\n    return user\n"})
        assert self.told(coded) == [f"src/auth.py no longer has login: {gone[:8]} took it out"]

    def test_a_path_that_was_never_ours_or_was_gone_already_is_left_alone(self, coded):
        coded.write("tools/pack.sh", None)
        for text in (
            "Deleted tools/pack.sh",
            "See `/Office Papers/guide.md`",
            "Their config is conf/app.yml",
            "We use Node.js",
        ):
            coded.memory.add(text, "fact")
        coded.save()
        assert self.told(coded) == []
