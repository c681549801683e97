"""The entry point of every git hook: `python -m gitmemory.cli.hook NAME [ARGUMENT...]`.

Most commits do not touch the memory, and should not be slowed down. So this module imports almost nothing until some
quick tests show that there may be something to check.
"""

from __future__ import annotations

import os
import re
import sys
from fnmatch import fnmatchcase
from pathlib import Path

from gitmemory.cli.exits import EXIT_OK, print_reply, run_and_exit
from gitmemory.core.base.author import current_author
from gitmemory.core.base.globs import fold_name, is_glob
from gitmemory.core.base.layouts import LAYOUTS, ToolLayout, tool_file_names, tool_folders
from gitmemory.core.base.names import (
    CONFIG_PATH,
    OPEN_RUN_FOLDER,
    STANDARD_PATHS,
    TOPICS_PATH,
    UNINSTALLED_MARKER,
    VERIFIED_TREES_FILE,
    is_in_managed_folder,
)
from gitmemory.core.base.root import possible_roots_above
from gitmemory.core.git.commit_command import is_amend, read_cleaned_message, read_commit_options
from gitmemory.core.git.repository import Repository
from gitmemory.core.text.secrets.credential_files import has_credential_name
from gitmemory.core.text.secrets.scan import FAST_SCANNER

_MESSAGE_HOOKS = ("commit-msg", "prepare-commit-msg")
_PUSH_HOOKS = ("pre-push", "pre-receive")

# A pattern for `git grep`. It matches "@docs/rules.md", by which an agent's instructions import another file.
_IMPORT_PATTERN = r"@[^[:space:]]+"


def main(name: str, *arguments: str) -> int:
    if name == "claude":  # Claude Code's settings still call this if they were written under config format 1
        from gitmemory.agent.clients import CLIENTS
        from gitmemory.integrations.session_hooks import handle_hook

        return print_reply(handle_hook(CLIENTS[name], sys.stdin.buffer.read()))

    repository = Repository()
    if name == "pre-commit":  # the pre-commit framework uses this name at all of its stages
        from gitmemory.cli.framework_dispatch import choose_hook

        name_and_arguments = choose_hook(repository, *arguments)
        if not name_and_arguments:
            return EXIT_OK
        return _run_hook(repository, *name_and_arguments)

    if name != "merge" and (repository.common_dir / UNINSTALLED_MARKER).exists():
        return EXIT_OK
    return _run_hook(repository, name, *arguments)


def _run_hook(repository: Repository, name: str, *arguments: str) -> int:
    author = current_author(repository.git_dir)

    if name in _MESSAGE_HOOKS:
        message_file = arguments[0]
        if author.is_agent:
            from gitmemory.core.git.commits import add_trailers
            from gitmemory.core.git.refs import is_rebasing

            if not is_rebasing(repository):  # a commit that is only being replayed keeps its original author
                add_trailers(repository, message_file, author.trailers)
            if name == "commit-msg":
                _record_that_hooks_ran(repository)

        # prepare-commit-msg checks only the owner's reverts, for which git runs no commit-msg hook.
        if name == "prepare-commit-msg" and (author.is_agent or not _is_revert(message_file)):
            return EXIT_OK
        if not _may_need_check(repository, message_file):
            return EXIT_OK

    if name in _PUSH_HOOKS:
        from gitmemory.cli.push_hooks import HOOKS
    else:
        from gitmemory.cli.git_hooks import HOOKS

    return HOOKS[name](repository, *arguments)


def _is_revert(message_file: str) -> bool:
    return "\nThis reverts commit" in Path(message_file).read_text("utf-8", "replace")


def _record_that_hooks_ran(repository: Repository) -> None:
    """During a run, record the tree that is being committed.

    Git skips this hook under --no-verify, so the runner can later tell which commits the project's own hooks checked.
    """
    run_folder = repository.git_dir / OPEN_RUN_FOLDER
    if not run_folder.is_dir():
        return
    if tree_id := repository.git_or_none("write-tree"):
        with (run_folder / VERIFIED_TREES_FILE).open("a") as file:
            print(tree_id, file=file)


def _may_need_check(repository: Repository, message_file: str) -> bool:
    """Return False only if the commit certainly changes no memory file and adds no secret."""
    staged_paths = repository.staged_paths()
    if staged_paths is None or repository.merge_heads():
        return True
    if any(has_credential_name(path) for path in staged_paths):
        return True
    if _touches_nested_memory(repository, staged_paths) or _may_touch_memory(repository, staged_paths):
        return True

    options = read_commit_options()
    if is_amend(options):
        return True

    patch = repository.staged_patch()
    if "\0" in patch:  # a binary file may be an archive, or text in UTF-16
        return True
    added_lines = [line[1:] for line in patch.split("\n") if line.startswith("+") and not line.startswith("+++ ")]
    message = read_cleaned_message(repository, message_file, options)
    return FAST_SCANNER.may_contain_secret("\n".join([message, *added_lines]))


def _touches_nested_memory(repository: Repository, staged_paths: list[str]) -> bool:
    """Return whether a staged file is inside a subfolder that has a gitmemory config of its own."""
    parent_folders = {root for path in staged_paths for root in possible_roots_above(path)}
    return any(os.path.lexists(repository.top / root.config_path) for root in parent_folders)


def _may_touch_memory(repository: Repository, staged_paths: list[str]) -> bool:
    """Return whether a staged file may be memory, going by the config, the default names and other tools."""
    default_paths = [path for paths in STANDARD_PATHS.values() for path in paths]
    if not set(default_paths).isdisjoint(staged_paths):
        return True  # the usual case, for which the config need not be read

    configured_paths = _read_configured_paths(repository.committed_text(CONFIG_PATH))
    if configured_paths is None:
        return True

    known_paths = [CONFIG_PATH, *default_paths, *configured_paths]
    if any(os.path.islink(repository.top / path) for path in known_paths):  # noqa: PTH114
        return True  # the file behind a link may have any name

    folded_paths = [fold_name(path) for path in staged_paths]
    if _any_in_memory_folder(folded_paths):
        return True

    staged_names = {_file_name(path) for path in folded_paths}
    name_patterns = _list_memory_name_patterns(known_paths)
    if _any_name_matches(staged_names, name_patterns):
        return True

    grep_output = _grep_for_imports_and_markers(repository, name_patterns)
    if any(_may_be_imported(name, grep_output) for name in staged_names):
        return True

    # Some layouts treat every Markdown file as memory.
    if not any(name.endswith(".md") for name in staged_names):
        return False
    if (repository.top / TOPICS_PATH).exists():
        return True
    return any(
        _may_use_layout(repository, tool, staged_paths, grep_output) for tool in LAYOUTS if tool.accepts_any_markdown
    )


def _file_name(path: str) -> str:
    return path.rpartition("/")[2]


def _any_in_memory_folder(paths: list[str]) -> bool:
    """Return whether a path is in a folder that belongs to gitmemory or to another memory tool."""
    other_tools_folders = tool_folders()
    return any(is_in_managed_folder(path) or path.partition("/")[0] in other_tools_folders for path in paths)


def _list_memory_name_patterns(known_paths: list[str]) -> set[str]:
    """Return the file names and globs, without their folders, that a memory file may have."""
    paths = [*known_paths, *tool_file_names(), "SKILL.md"]
    patterns = {_file_name(fold_name(path).rstrip("/")) for path in paths}
    if any("." not in pattern for pattern in patterns):  # a name without an extension may be a folder of notes
        patterns.add("*.md")
    return patterns


def _any_name_matches(names: set[str], patterns: set[str]) -> bool:
    if names & patterns:
        return True
    globs = [pattern for pattern in patterns if is_glob(pattern)]  # compiling the plain names would waste time
    return any(fnmatchcase(name, glob) for name in names for glob in globs)


def _grep_for_imports_and_markers(repository: Repository, name_patterns: set[str]) -> str:
    """Search the repository for imports, and for the text by which another tool's layout is recognised.

    Each line of the result is in lower case, and has a path, a NUL and the matching text.
    """
    marker_patterns = [tool.grep_pattern for tool in LAYOUTS if tool.grep_pattern]
    pattern = "|".join(dict.fromkeys([_IMPORT_PATTERN, *marker_patterns]))
    return repository.grep_index(pattern, ["*.md", "*.txt", "*rules*", *name_patterns]).lower()


def _may_be_imported(name: str, grep_output: str) -> bool:
    first_word = name.partition(" ")[0]  # the pattern for an import stops at a space
    return f"@{first_word}" in grep_output or f"/{first_word}" in grep_output


def _may_use_layout(repository: Repository, tool: ToolLayout, staged_paths: list[str], grep_output: str) -> bool:
    """Return whether the repository may use a tool's layout, judging by the tool's marker files and marker text."""

    def exists(path: str) -> bool:
        return path in staged_paths or (repository.top / path).exists()

    if not tool.grep_pattern:
        return all(any(exists(path) for path in alternatives) for alternatives in tool.markers)

    marker_files = tuple(path.lower() for alternatives in tool.markers for path in alternatives)
    for line in grep_output.splitlines():
        path, _, matched_text = line.partition("\0")
        is_in_right_file = not marker_files or path.endswith(marker_files)
        if is_in_right_file and re.match(tool.grep_pattern, matched_text):
            return True
    return False


def _read_configured_paths(config_text: str) -> list[str] | None:
    """Return the paths in the config's [files] table, or None if the config is invalid."""
    # Most configs have no such table, and then tomllib need not be imported.
    # A backslash counts too, because an escape sequence could spell "files".
    lines = [line for line in config_text.splitlines() if not line.startswith("#")]
    if not any("files" in line or "\\" in line for line in lines):
        return []

    import tomllib

    try:
        paths = []
        for value in tomllib.loads(config_text).get("files", {}).values():
            paths += value if isinstance(value, list) else [value]
        return [path.replace("\\", "/") for path in paths if path]
    except (ValueError, AttributeError, RecursionError):
        return None


if __name__ == "__main__":
    run_and_exit(lambda: main(*sys.argv[1:]))
