"""What to give the system's scheduler so that it calls `tick`. It is printed, and never installed."""

from __future__ import annotations

import json
import os
import re
import shlex
import sys

from gitmemory.core.config import did_you_mean
from gitmemory.core.errors import UsageError
from gitmemory.install.bundled import bundled
from gitmemory.store.store import Store

TARGETS = ("cron", "systemd", "github", "kubernetes")


def export(store: Store, target: str) -> str:
    if target not in TARGETS:
        raise UsageError(f'cannot export to "{target}"{did_you_mean(target, TARGETS)}')
    root, settings = store.repository.root, store.committed_config.run
    words = [sys.executable, "-P", "-m", "gitmemory", "-C", str(root), "tick"]
    search_path = os.environ.get("PATH", os.defpath)  # a scheduler's own PATH would not find the agent
    if not "".join([*words, search_path]).isprintable():
        raise UsageError("a path with a control character in it cannot be written into a schedule")
    url = store.repository.setting(f"remote.{settings.remote}.url") or "SET-THE-REMOTE-URL"
    values = {
        "NAME": "gitmemory-" + (re.sub(r"[^a-z0-9]+", "-", root.name.lower())[:30].strip("-") or "agent"),
        "CRON": shlex.join(["env", f"PATH={search_path}", *words]).replace("%", r"\%"),
        "EXEC": " ".join(map(_for_systemd, words)).replace("$", "$$"),
        "PATH": _for_systemd(f"PATH={search_path}"),
        "URL": json.dumps(re.sub(r"(?<=://)[^/@]*:[^/@]*@|(?<=^https://)[^/@]*@", "", url)),
    }
    return re.sub(r"@([A-Z]+)@", lambda match: values[match[1]], bundled(f"templates/schedulers/{target}"))


def _for_systemd(word: str) -> str:
    return json.dumps(word, ensure_ascii=False).replace("%", "%%")
