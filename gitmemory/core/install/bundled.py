"""Read the templates and hook scripts that ship with gitmemory."""

from __future__ import annotations

from pathlib import Path

PACKAGE_FOLDER = Path(__file__).resolve().parents[2]
HOOK_MODULE = "gitmemory.cli.hook"  # the module that the installed hook scripts run


def read_bundled_file(name: str) -> str:
    """Return the text of a bundled file, such as "templates/MEMORY.md" or "hooks/commit-hook"."""
    # A wheel has these files inside the package, and a source checkout has them beside it.
    file = PACKAGE_FOLDER / name
    if not file.exists():
        file = PACKAGE_FOLDER.parent / name
    return file.read_text(encoding="utf-8")
