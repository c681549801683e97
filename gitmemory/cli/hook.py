"""Where every hook starts. It imports almost nothing until it knows that there is something to check."""

from __future__ import annotations

import os
import sys

from gitmemory.cli.exits import FINE, finish
from gitmemory.core.names import CONFIG_PATH, RUN_VARIABLE, USUAL_PATHS, is_in_our_folders
from gitmemory.repo.git import Repository


def main(name: str, *arguments: str) -> int:
    if name == "claude":
        from gitmemory.cli.claude import answer

        return answer(sys.stdin.buffer.read())
    repository = Repository()
    if name in ("commit-msg", "prepare-commit-msg") and os.environ.get(RUN_VARIABLE):
        from gitmemory.core.context import RunContext
        from gitmemory.repo.commits import add_trailers
        from gitmemory.repo.refs import is_rebasing

        if not is_rebasing(repository):  # a commit that is only replayed stays its author's
            add_trailers(repository, arguments[0], RunContext.inherited().trailers)
    if name == "prepare-commit-msg" or (name == "commit-msg" and not _touches_memory(repository)):
        return FINE
    from gitmemory.cli.git_hooks import HOOKS

    return HOOKS[name](repository, *arguments)


def _touches_memory(repository: Repository) -> bool:
    """A quick test that may say yes wrongly, but never no."""
    staged = repository.staged_paths()
    if staged is None or repository.merge_heads():
        return True
    usual = [CONFIG_PATH, *(path for paths in USUAL_PATHS.values() for path in paths)]
    named = _named_in(repository.committed_text(CONFIG_PATH))
    if named is None or any(os.path.islink(repository.root / path) for path in usual + named):  # noqa: PTH114
        return True  # the file behind a link may have any name
    names = {path.lower().rstrip("/").rpartition("/")[2] for path in usual + named}
    paths = map(str.lower, staged)
    return any(path.rpartition("/")[2] in names or is_in_our_folders(path) for path in paths)


def _named_in(config: str) -> list[str] | None:
    """The paths under [files], or None if that cannot be told. Most configs have none, and are spared the parser."""
    if not any("files" in line or "\\" in line for line in config.splitlines() if not line.startswith("#")):
        return []
    import tomllib

    try:
        return [path.replace("\\", "/") for path in tomllib.loads(config).get("files", {}).values() if path]
    except (ValueError, AttributeError, RecursionError):
        return None


if __name__ == "__main__":
    finish(lambda: main(*sys.argv[1:]))
