"""Finding who holds one of git's locks."""

import os
import shutil
import subprocess
from pathlib import Path

from support import wait_until

from gitmemory.core.git.locks import find_locks
from gitmemory.core.git.repository import Repository


def test_the_lock_of_a_live_git_exe_has_a_holder(plain, tmp_path):
    plain.save("- One\n")
    plain.write("MEMORY.md", "- Two\n")
    program = shutil.copy(Path(plain.git("--exec-path"), "git"), tmp_path / "git.exe")
    editor = {"GIT_EDITOR": "touch .git/editing; read line; false"}
    options = {"cwd": plain.path, "env": os.environ | editor, "stdin": subprocess.PIPE}
    with subprocess.Popen([program, "commit", "-qa"], **options) as git:
        wait_until((plain.path / ".git/editing").exists)
        assert [lock.holder_pid for lock in find_locks(Repository(plain.path))] == [git.pid]
