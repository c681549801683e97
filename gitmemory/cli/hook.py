"""Where every hook starts. It imports almost nothing until it knows that there is something to check."""

from __future__ import annotations

import os
import re
import sys
from fnmatch import fnmatchcase
from pathlib import Path

from gitmemory.cli.exits import FINE, finish, print_reply
from gitmemory.core.base.author import current_author
from gitmemory.core.base.globs import folded, is_glob
from gitmemory.core.base.layouts import LAYOUTS, Tool, tool_file_names, tool_folders
from gitmemory.core.base.names import (
    CONFIG_PATH,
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

_IMPORT = r"@[^[:space:]]+"  # of another file into a charter, as a pattern for `git grep`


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
    """Return whether a staged file may have a role: by the config, by our usual names, or in any tool's layout."""
    named = _named_in(repository.committed_text(CONFIG_PATH))
    if named is None:
        return True
    known = [CONFIG_PATH, *(path for paths in USUAL_PATHS.values() for path in paths), *named]
    if any(os.path.islink(repository.top / path) for path in known):  # noqa: PTH114
        return True  # the file behind a link may have any name

    paths = [folded(path) for path in staged]
    folders = tool_folders()
    if any(is_in_our_folders(path) or path.partition("/")[0] in folders for path in paths):
        return True

    patterns = {folded(path).rstrip("/").rpartition("/")[2] for path in (*known, *tool_file_names(), "SKILL.md")}
    if any("." not in pattern for pattern in patterns):
        patterns.add("*.md")  # a folder of notes
    names = {path.rpartition("/")[2] for path in paths}
    globs = [pattern for pattern in patterns if is_glob(pattern)]  # only these are worth compiling
    if names & patterns or any(fnmatchcase(name, glob) for name in names for glob in globs):
        return True

    wanted = dict.fromkeys([_IMPORT, *(tool.cue for tool in LAYOUTS if tool.cue)])
    cues = repository.grep("|".join(wanted), ["*.md", "*.txt", "*rules*", *patterns]).lower()
    for name in names:
        first_word = name.partition(" ")[0]
        if f"@{first_word}" in cues or f"/{first_word}" in cues:
            return True  # a charter may import it

    if not any(name.endswith(".md") for name in names):
        return False
    if (repository.top / TOPICS_PATH).exists():
        return True
    return any(_may_have(repository, tool, staged, cues) for tool in LAYOUTS if tool.takes_any_markdown)


def _may_have(repository: Repository, tool: Tool, staged: list[str], cues: str) -> bool:
    """Return whether a layout may be here. `cues` has a line of path, NUL and match for each cue that was found."""
    if not tool.cue:
        return all(any(mark in staged or (repository.top / mark).exists() for mark in group) for group in tool.marks)
    marks = tuple(mark.lower() for group in tool.marks for mark in group)
    for line in cues.splitlines():
        path, _, match = line.partition("\0")
        if path.endswith(marks or "") and re.match(tool.cue, match):
            return True
    return False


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
