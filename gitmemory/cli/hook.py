"""Where every hook starts. It imports almost nothing until it knows that there is something to check."""

from __future__ import annotations

import os
import sys
from fnmatch import fnmatchcase
from pathlib import Path

from gitmemory.cli.exits import FINE, finish, print_reply
from gitmemory.core.base.author import current_author
from gitmemory.core.base.globs import folded
from gitmemory.core.base.names import (
    CONFIG_PATH,
    OTHER_FOLDERS,
    OTHER_NAMES,
    RUN_FOLDER,
    TOPICS_PATH,
    UNINSTALLED,
    USUAL_PATHS,
    VERIFIED,
    is_in_our_folders,
)
from gitmemory.core.base.root import roots_above
from gitmemory.core.git.commit_command import commit_options, is_amend, message_as_stored
from gitmemory.core.git.repository import Repository
from gitmemory.core.text.secrets.credential_files import has_credential_name
from gitmemory.core.text.secrets.scan import FILTERED

_CUES = r"@[^[:space:]]+|^permalink:|\]\([^)]+\.md"  # an import, basic-memory's front matter, a link to a note


def main(name: str, *arguments: str) -> int:
    if name == "claude":  # as format 1 set it up
        from gitmemory.agent.clients import CLIENTS
        from gitmemory.integrations.session_hooks import answer

        return print_reply(answer(CLIENTS[name], sys.stdin.buffer.read()))
    repository = Repository()
    if name == "pre-commit":  # the framework, at any of its stages
        from gitmemory.cli.framework_job import job_for

        job = job_for(repository, *arguments)
        return _run_hook(repository, *job) if job else FINE
    if name != "merge" and (repository.common_dir / UNINSTALLED).exists():
        return FINE
    return _run_hook(repository, name, *arguments)


def _run_hook(repository: Repository, name: str, *arguments: str) -> int:
    author = current_author(repository.git_dir)
    if name in ("commit-msg", "prepare-commit-msg") and author.is_agent:
        from gitmemory.core.git.commits import add_trailers
        from gitmemory.core.git.refs import is_rebasing

        if not is_rebasing(repository):  # a commit that is only replayed stays its author's
            add_trailers(repository, arguments[0], author.trailers)
        if name == "commit-msg":
            _note_as_verified(repository)
    if name == "prepare-commit-msg" and (author.is_agent or not _is_revert(arguments[0])):
        return FINE
    if name in ("commit-msg", "prepare-commit-msg") and not _needs_judging(repository, arguments[0]):
        return FINE
    if name in ("pre-push", "pre-receive"):
        from gitmemory.cli.push_hooks import HOOKS
    else:
        from gitmemory.cli.git_hooks import HOOKS

    return HOOKS[name](repository, *arguments)


def _is_revert(message_file: str) -> bool:
    return "\nThis reverts commit" in Path(message_file).read_text("utf-8", "replace")


def _note_as_verified(repository: Repository) -> None:
    """Git skips this hook under --no-verify. So the runner can tell which commits the project's own hooks have seen."""
    folder = repository.git_dir / RUN_FOLDER
    if folder.is_dir() and (tree := repository.maybe("write-tree")):
        with (folder / VERIFIED).open("a") as file:
            print(tree, file=file)


def _needs_judging(repository: Repository, message_file: str) -> bool:
    """A quick test that may say yes wrongly, but never no."""
    options = commit_options()
    if is_amend(options):
        return True
    staged = repository.staged_paths()
    if staged is None or repository.merge_heads() or any(map(has_credential_name, staged)):
        return True
    if _is_in_another_root(repository, staged) or _touches_memory(repository, staged):
        return True
    patch = repository.staged_text()
    if "\0" in patch:  # it may be an archive, or text in UTF-16
        return True
    added = [line[1:] for line in patch.split("\n") if line.startswith("+") and not line.startswith("+++ ")]
    return FILTERED.may_find_in("\n".join([message_as_stored(repository, message_file, options), *added]))


def _is_in_another_root(repository: Repository, staged: list[str]) -> bool:
    above = {root for path in staged for root in roots_above(path)}
    return any(os.path.lexists(repository.top / root.config) for root in above)


def _touches_memory(repository: Repository, staged: list[str]) -> bool:
    usual = [CONFIG_PATH, *(path for paths in USUAL_PATHS.values() for path in paths)]
    named = _named_in(repository.committed_text(CONFIG_PATH))
    if named is None or any(os.path.islink(repository.top / path) for path in usual + named):  # noqa: PTH114
        return True  # the file behind a link may have any name
    patterns = [*OTHER_NAMES, *(folded(path).rstrip("/").rpartition("/")[2] for path in usual + named)]
    patterns += ["*.md"] if any("." not in pattern for pattern in patterns) else []  # a folder of notes
    paths = [folded(path) for path in staged]
    names = {path.rpartition("/")[2] for path in paths}
    if any(is_in_our_folders(path) or path.partition("/")[0] in OTHER_FOLDERS for path in paths):
        return True
    if any(name == pattern or fnmatchcase(name, pattern) for name in names for pattern in patterns):
        return True
    cues = repository.grep(_CUES, ["*.md", "*.txt", "*rules*", *patterns]).lower()
    is_imported = any(f"@{name.partition(' ')[0]}" in cues or f"/{name.partition(' ')[0]}" in cues for name in names)
    return is_imported or (any(name.endswith(".md") for name in names) and _takes_any_markdown(repository, cues))


def _takes_any_markdown(repository: Repository, cues: str) -> bool:
    """As the layouts of Letta, of basic-memory and of an index with links do, and a list of topic files."""
    marks = ("system/persona.md", ".memfs.config.json", TOPICS_PATH)
    return any((repository.top / mark).exists() for mark in marks) or "\0permalink:" in cues or "memory.md\0](" in cues


def _named_in(config: str) -> list[str] | None:
    """The paths under [files], or None if that cannot be told. Most configs have none, and are spared the parser."""
    if not any("files" in line or "\\" in line for line in config.splitlines() if not line.startswith("#")):
        return []
    import tomllib

    try:
        values = [
            value if isinstance(value, list) else [value] for value in tomllib.loads(config).get("files", {}).values()
        ]
        return [path.replace("\\", "/") for paths in values for path in paths if path]
    except (ValueError, AttributeError, RecursionError):
        return None


if __name__ == "__main__":
    finish(lambda: main(*sys.argv[1:]))
