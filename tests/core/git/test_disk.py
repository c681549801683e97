"""What Windows and macOS do differently, acted out on this system."""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path, PureWindowsPath
from unicodedata import normalize

import pytest
import yaml
from support import ROOT, TODAY, Repo, bullets, wait_until

from gitmemory import FileError
from gitmemory.core.git.disk import write_whole
from gitmemory.core.git.locks import locks_in
from gitmemory.core.git.repository import Repository
from gitmemory.integrations.plugin import folder


def test_undo_works_where_access_always_follows_links(repo, monkeypatch):
    access = os.access
    monkeypatch.setattr(os, "access", lambda path, mode: access(path, mode))
    repo.memory.add("Saw a walrus")
    repo.memory.undo(repo.save())
    assert repo.memory.blame(grep="walrus") == [] and repo.status == ""


class TestAFileThatAReaderHasOpen:
    @pytest.fixture
    def place(self, tmp_path, monkeypatch):
        monkeypatch.setattr(time, "sleep", lambda seconds: None)
        (tmp_path / "MEMORY.md").write_text("old")
        return tmp_path / "MEMORY.md"

    def deny(self, monkeypatch, times):
        replace = os.replace
        denials = iter(range(times))

        def replace_unless_open(source, target):
            if next(denials, None) is not None:
                raise PermissionError(13, "Access is denied")
            replace(source, target)

        monkeypatch.setattr(os, "replace", replace_unless_open)

    def test_is_replaced_once_it_is_closed(self, place, monkeypatch):
        self.deny(monkeypatch, 3)
        write_whole(place, b"new")
        assert place.read_text() == "new"

    def test_is_unchanged_if_it_stays_open(self, place, monkeypatch):
        self.deny(monkeypatch, 1000)
        with pytest.raises(FileError, match="Access is denied; it is unchanged"):
            write_whole(place, b"new")
        assert place.read_text() == "old" and list(place.parent.iterdir()) == [place]


def test_the_lock_of_a_live_git_exe_has_a_holder(plain, tmp_path):
    plain.save("- One\n")
    plain.write("MEMORY.md", "- Two\n")
    program = shutil.copy(Path(plain.git("--exec-path"), "git"), tmp_path / "git.exe")
    editor = {"GIT_EDITOR": "touch .git/editing; read line; false"}
    options = {"cwd": plain.path, "env": os.environ | editor, "stdin": subprocess.PIPE}
    with subprocess.Popen([program, "commit", "-qa"], **options) as git:
        wait_until((plain.path / ".git/editing").exists)
        assert [lock.holder for lock in locks_in(Repository(plain.path))] == [git.pid]


@pytest.mark.parametrize(
    ("named", "is_used"), [(r"D:\notes", True), (r"\\host\share\notes", True), ("notes", False), ("", False)]
)
def test_the_auto_memory_may_be_on_another_drive(plain, monkeypatch, named, is_used):
    plain.write(".claude/settings.json", json.dumps({"autoMemoryDirectory": named}))
    monkeypatch.setattr(folder, "PurePath", PureWindowsPath)
    assert folder.of_project(plain.path).folder.name == (named if is_used else "memory")


@pytest.mark.parametrize(("system", "scripts"), [("Linux", "bin"), ("Windows", "Scripts")])
def test_the_action_finds_the_scripts_of_its_environment(tmp_path, system, scripts):
    runner = Repo(tmp_path)
    runner.write(f"gitmemory/{scripts}/pip", "#!/bin/sh\n")
    (tmp_path / "gitmemory" / scripts / "pip").chmod(0o755)
    _, install, *later = yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"]
    variables = {"PYTHON": "true", "RUNNER_OS": system, "RUNNER_TEMP": str(tmp_path), "GITHUB_OUTPUT": "output"}
    assert runner.run("bash", "-ec", install["run"], env=variables).returncode == 0
    assert runner.read("output") == f"program={tmp_path}/gitmemory/{scripts}/gitmemory\n"
    assert {step["env"]["GITMEMORY"] for step in later} == {f"${{{{ steps.{install['id']}.outputs.program }}}}"}


def test_our_scripts_keep_their_line_endings_under_autocrlf(plain, tmp_path):
    scripts = ["plugin/hooks/run.sh", "hooks/commit-hook", "scripts/test", "templates/schedulers/cron"]
    plain.save({path: (ROOT / path).read_bytes() for path in [".gitattributes", *scripts]})
    clone = plain.clone(tmp_path / "clone", "--config", "core.autocrlf=true")
    assert [path for path in scripts if "\r" in clone.read(path)] == []


@pytest.mark.parametrize(("on_disk", "typed"), [("NFD", "NFC"), ("NFC", "NFD")])
class TestAnotherUnicodeForm:
    def test_a_cited_file_is_opened(self, repo, on_disk, typed):
        repo.save({normalize(on_disk, "data/café.csv"): "revenue,900\n"})
        source = normalize(typed, "data/café.csv")
        assert repo.rules(bullets(f"{TODAY} Revenue $900 (source: {source})")) == []
        assert repo.belief("Revenue").support == "evidenced"

    def test_a_configured_file_is_judged_by_the_hook(self, repo, on_disk, typed):
        repo.write(normalize(on_disk, "mémoire.md"), "# Memory\n")
        repo.configure(normalize(typed, '[files]\nmemory = "mémoire.md"'))
        repo.append(normalize(on_disk, "mémoire.md"), bullets(f"{TODAY} Revenue $900"))
        assert "unsourced-number" in repo.commit().stderr

    def test_the_notes_of_a_configured_folder_are_traced(self, repo, on_disk, typed):
        repo.configure(normalize(typed, '[files]\nnotes = "journée/*.md"'))
        note = normalize(on_disk, "journée/one.md")
        written = repo.save({note: bullets("The walrus likes clams")})
        assert repo.belief("walrus", note).first_seen.commit == written


@pytest.mark.parametrize("hook", ["pre-push", "pre-receive"])
def test_a_push_hook_reads_a_refs_name_in_any_code_page(repo, origin, hook):
    """In cp1252, the UTF-8 of this name has a byte with no meaning and a no-break space."""
    ref = "refs/heads/voilà-を-あ"
    old = repo.head
    repo.git("checkout", "-qb", "side")
    new = repo.save(bullets(f"{TODAY} Revenue $900"))
    repo.git("checkout", "-q", "main")
    arguments = ["origin", str(origin.path)] if hook == "pre-push" else []
    line = f"{ref} {new} {ref} {old}\n" if hook == "pre-push" else f"{old} {new} {ref}\n"
    command = [sys.executable, "-m", "gitmemory.cli.hook", hook, *arguments]
    done = repo.run(*command, stdin=line, env={"PYTHONIOENCODING": "cp1252"})
    assert done.returncode == 1 and "unsourced-number" in done.stderr
