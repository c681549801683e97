"""Where every hook starts. It imports almost nothing until it knows that there is something to check."""

from __future__ import annotations

import os
import sys

from gitmemory.cli.exits import FINE, finish
from gitmemory.core.context import RunContext
from gitmemory.core.names import CONFIG_PATH, USUAL_PATHS, is_in_our_folders
from gitmemory.repo.git import Repository


def main(name: str, *arguments: str) -> int:
    if name == "claude":
        from gitmemory.cli.claude import answer

        return answer(sys.stdin.buffer.read())
    repository = Repository()
    if name in ("commit-msg", "prepare-commit-msg") and (context := RunContext.inherited()).is_in_run:
        from gitmemory.repo.commits import add_trailers

        add_trailers(repository, arguments[0], context.trailers)
    if name == "prepare-commit-msg" or (name == "commit-msg" and not _touches_memory(repository)):
        return FINE
    from gitmemory.cli.git_hooks import HOOKS

    return HOOKS[name](repository, *arguments)


def _touches_memory(repository: Repository) -> bool:
    """A quick test that may say yes wrongly, but never no."""
    staged = repository.staged_paths()
    if staged is None or repository.merge_heads():
        return True
    config = repository.committed_text(CONFIG_PATH)
    usual = [CONFIG_PATH, *(path for paths in USUAL_PATHS.values() for path in paths)]
    quoted = [word for line in config.splitlines() for word in line.replace("'", '"').split('"')[1::2]]
    if any("\\" in word or os.path.islink(repository.root / word) for word in usual + quoted):  # noqa: PTH114
        return True  # the file behind a link or an escape may have any name
    names = {word.lower().rpartition("/")[2] for word in usual + quoted}
    paths = map(str.lower, staged)
    return any(path.rpartition("/")[2] in names or is_in_our_folders(path) for path in paths)


if __name__ == "__main__":
    finish(lambda: main(*sys.argv[1:]))
