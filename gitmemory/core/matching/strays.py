"""Links between entries that only use the same terms. A long entry holds the words of many a short one."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

from gitmemory.core.matching import thresholds
from gitmemory.core.matching.matcher import Link, Side, Surroundings
from gitmemory.core.matching.reading import read
from gitmemory.core.matching.subjects import names_heading, open_alike, share_a_subject, share_a_topic


def without_strays(
    links: Sequence[Link], gone: Sequence[Side], come: Sequence[Side], around: Surroundings
) -> list[Link]:
    """Return the links, less those from a section on another topic that explains little of the new entry."""
    groups = defaultdict(list)
    for link in links:
        if link.evidence and link.kind == "merged":
            groups[link.new, gone[link.old].path, gone[link.old].section].append(link)
    strays = set()
    for (new, _, _), group in groups.items():
        if _are_strays([gone[link.old] for link in group], come[new], around):
            strays.update(group)
    return [link for link in links if link not in strays]


def _are_strays(parts: Sequence[Side], whole: Side, around: Surroundings) -> bool:
    now = read(whole.text)
    for part in parts:
        if share_a_topic(part, whole) or share_a_subject(part, whole) or open_alike(part, whole):
            return False
        if names_heading(whole, part) or f" {read(part.text).fingerprint} " in f" {now.fingerprint} ":
            return False
    explained = {word for part in parts for word in read(part.text).words & now.words}
    return around.word_index.weigh(explained) < thresholds.FAR * around.word_index.weigh(now.words)
