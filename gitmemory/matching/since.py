"""Whether a rewrite moves a belief's `since`. The lineage reads more into it than `substance.py` lets the rules."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

from gitmemory.matching.matcher import Side
from gitmemory.matching.reading import EntryIdentity, read
from gitmemory.matching.subjects import names_heading
from gitmemory.matching.substance import is_summary, revision

# Each row is a set of alternatives, and the words between two slashes mean one of them.
_ALTERNATIVES = """
hourly hour hours heure heures 小时 / daily nightly day days quotidien quotidienne jour jours 每天 每日
  / weekly week weeks hebdomadaire semaine semaines 每周 / monthly month months mensuel mensuelle mois 每月
  / quarterly trimestriel trimestrielle 季度 / yearly annually annual year years annuel annuelle annee ans 每年
monday mondays lundi 周一 / tuesday tuesdays mardi 周二 / wednesday wednesdays mercredi 周三
  / thursday thursdays jeudi 周四 / friday fridays vendredi 周五 / saturday saturdays samedi 周六
  / sunday sundays dimanche 周日
open opened pending ouvert ouverte attente cours 等待 进行 / merged closed done ferme fermee fait termine terminee 完成
actif active fonctionne 启用 / inactif inactive panne casse bloque 停用
"""
_SERIES = [
    [frozenset(each.split()) for each in row.split("/")]
    for row in _ALTERNATIVES.strip().replace("\n  ", " ").split("\n")
]
_IN_A_SERIES = frozenset(word for series in _SERIES for words in series for word in words)


def is_revised(olds: Sequence[Side], new: Side) -> bool:
    """Whether `new` says something that the entries which it continues did not."""
    titles = dict.fromkeys(title for old in olds if names_heading(new, old) for title in old.section[-1:])
    was, now = read("; ".join([*(old.text for old in olds), *titles])), read(new.text)
    if is_summary(was, now):
        return bool(revision(was, now)) and (_has_replaced_a_figure(was, now) or was.figures >= now.figures)
    return bool(revision(was, now)) or _has_another_of_a_series(was, now)


def _has_replaced_a_figure(was: EntryIdentity, now: EntryIdentity) -> bool:
    """A summary counts and rounds for itself, so a figure is news only in the place of the one that stood there."""
    before, after = _figures_by_neighbour(was), _figures_by_neighbour(now)
    return any(len(before[place]) == 1 and before[place].isdisjoint(figures) for place, figures in after.items())


def _figures_by_neighbour(reading: EntryIdentity) -> dict[tuple[str, str], set[str]]:
    found = defaultdict(set)
    for one, other in pairwise(reading.tokens):
        if one[0].isdigit() != other[0].isdigit():
            place, figure = (("", other), one) if one[0].isdigit() else ((one, ""), other)
            found[place].add(figure)
    return found


def _has_another_of_a_series(was: EntryIdentity, now: EntryIdentity) -> bool:
    """Such as "monthly" for "weekly"."""
    before, after = _IN_A_SERIES.intersection(was.tokens), _IN_A_SERIES.intersection(now.tokens)
    if before != after:
        for series in _SERIES:
            olds, news = ({words for words in series if words & said} for said in (before, after))
            if olds - news and news - olds:
                return True
    return False
