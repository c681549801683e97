"""Running through the pre-commit framework in place of the native hooks."""

from __future__ import annotations

import json
import re
import shutil
import subprocess
import sys
from importlib.util import find_spec

from gitmemory.core.errors import FileError, UsageError
from gitmemory.install.bundled import hook_command
from gitmemory.markdown.limits import decode
from gitmemory.repo.disk import write_whole
from gitmemory.repo.git import Repository, neutral_environment

_CONFIG = ".pre-commit-config.yaml"
_OUR_BLOCK = re.compile(r"(?ms)^ *# gitmemory: begin.*?# gitmemory: end\r?\n")
_REPOS = re.compile(r"(?m)^repos:[ \t]*(\[\])?[ \t]*(?:#.*)?\r?(?:\n|\Z)")


def require_framework(repository: Repository) -> list[str]:
    """The command that runs pre-commit."""
    if repository.setting("core.hooksPath"):
        raise UsageError("pre-commit refuses to work with core.hooksPath; run `gitmemory init` for native hooks")
    if find_spec("pre_commit"):
        return [sys.executable, "-m", "pre_commit"]
    if found := shutil.which("pre-commit"):
        return [found]
    raise UsageError("pre-commit is not installed; `pip install pre-commit`, or run `gitmemory init` for native hooks")


def install_framework(repository: Repository) -> list[str]:
    old = _config(repository)
    new = old if "gitmemory" in _OUR_BLOCK.sub("", old) else _with_our_hooks(_OUR_BLOCK.sub("", old) or "repos:\n")
    if new != old:
        write_whole(repository.root / _CONFIG, new.encode())
    command = [*require_framework(repository), "install", "-t", "pre-commit", "-t", "commit-msg"]
    done = subprocess.run(command, cwd=repository.root, env=neutral_environment(), capture_output=True, text=True)
    if done.returncode:
        raise UsageError(f"pre-commit install failed: {' '.join((done.stdout + done.stderr).split())[:300]}")
    return [f"added gitmemory to {_CONFIG}, and installed pre-commit's hooks"] if new != old else []


def remove_framework(repository: Repository) -> list[str]:
    old = _config(repository)
    new = _OUR_BLOCK.sub("", old)
    if new == old:
        return []
    new = re.sub(r"(?m)^repos:(?=[ \t]*\r?\n(?![\s#-]))", "repos: []", new)
    write_whole(repository.root / _CONFIG, new.encode())
    return [f"took gitmemory out of {_CONFIG}"]


def uses_framework(repository: Repository) -> bool:
    """Whether pre-commit's hook is installed here, and its config calls gitmemory."""
    hook, config = repository.hooks_dir / "commit-msg", repository.root / _CONFIG
    return all(
        place.is_file() and cue in place.read_bytes()
        for place, cue in ((hook, b"pre-commit.com"), (config, b"gitmemory"))
    )


def _config(repository: Repository) -> str:
    place = repository.root / _CONFIG
    return decode(place.read_bytes(), _CONFIG) if place.exists() else ""


def _with_our_hooks(config: str) -> str:
    """Spliced in as text, so that the owner's comments and layout stay."""
    repos = _REPOS.search(config)
    if not repos:
        raise FileError(f'{_CONFIG} has no plain "repos:" line to add to; add the gitmemory hooks by hand')
    first = re.search(r"(?m)^( *)- ", config[repos.end() :]) if not repos[1] else None
    lines = ["# gitmemory: begin", "- repo: local", "  hooks:"]
    for name, stage in (("gitmemory", "pre-commit"), ("gitmemory-commit-msg", "commit-msg")):
        lines += [f"    - id: {name}", f"      name: {name}", f"      entry: {json.dumps(hook_command(stage))}"]
        lines += ["      language: system", f"      stages: [{stage}]", "      always_run: true"]
        if stage == "pre-commit":
            lines += ["      pass_filenames: false", "      verbose: true"]
    end, indent = "\r\n" if "\r\n" in config else "\n", first[1] if first else "  "
    block = "".join(f"{indent}{line}{end}" for line in [*lines, "# gitmemory: end"])
    opening = repos[0].replace(" []", "").replace("[]", "").rstrip("\r\n")
    return f"{config[: repos.start()]}{opening}{end}{block}{config[repos.end() :]}"
