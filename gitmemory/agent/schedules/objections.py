"""Which schedules an agent may not write by itself."""

from __future__ import annotations

from pathlib import PurePosixPath

from gitmemory.agent.schedules.cron import fires_within_an_hour
from gitmemory.agent.schedules.schedules import prompt_of, schedule_names, schedule_path
from gitmemory.core.git.snapshots import Snapshot
from gitmemory.core.markdown.front_matter import Page, read_damaged_page
from gitmemory.core.text.words import content_words


def schedule_objection(before: Snapshot, after: Snapshot, path: str) -> str:
    """Why an agent may not give a schedule this version by itself; or ""."""
    earlier, others = ([schedule_path(each.root, name) for name in schedule_names(each)] for each in (before, after))
    if path in earlier and _page(before, path).get("by") != "agent":
        return "it is the owner's schedule"
    if path not in others:
        return ""
    page = _page(after, path)
    if fires_within_an_hour(page.get("cron")):
        return "it fires more often than hourly"
    # Of two new ones that are alike, the first stands.
    earlier = [each for each in others if each != path and (each < path or _page(before, each) == _page(after, each))]
    twin = next((each for each in earlier if _repeats(page, _page(after, each))), "")
    return f"it repeats the schedule {PurePosixPath(twin).stem}" if twin else ""


def _repeats(one: Page, other: Page) -> bool:
    """It has the other's words or, at the same times, most of them."""
    mine, theirs = content_words(prompt_of(one)), content_words(prompt_of(other))
    is_simultaneous = one.get("cron").split() == other.get("cron").split()
    return bool(mine) and (mine == theirs or (is_simultaneous and len(mine & theirs) > len(mine ^ theirs)))


def _page(snapshot: Snapshot, path: str) -> Page:
    return read_damaged_page(snapshot.read(path) if snapshot.is_file(path) else None)
