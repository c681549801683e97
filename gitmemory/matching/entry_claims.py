"""What an entry claims: its statements, their time, and the subject that its headings lend them."""

from __future__ import annotations

import re
from functools import cached_property, lru_cache
from itertools import chain, repeat

from gitmemory.markdown.blocks import cells
from gitmemory.markdown.entry import Entry
from gitmemory.markdown.kinds import is_lasting, label_kind, topic_of
from gitmemory.text import dates
from gitmemory.text.patterns import regex
from gitmemory.text.sources import sourcing
from gitmemory.text.statements.clauses import ParsedLine, Progress, Statement, passages
from gitmemory.text.words import content_words, stem

MOST_READ = 3000  # characters of an entry
_FIELD_WORDS = 4
_BOX = regex(r"\[([ xX])\] ")
_AHEAD = regex(
    r"(?i)\b(?:to[ -]?dos?|next|priorit\w+|pending|waiting|backlog|planned|open (?:issues|items|tasks)|à faire"
    r"|en attente|prochaine?s?)\b|待办|待辦|下一步"
)
_BEHIND = regex(r"(?i)\b(?:done|completed|shipped|built|published|released|merged|terminée?s?)\b|已完成")
_STEP_LABELS = frozenset(("next", "next step", "next steps", "then", "after", "action", "todo"))
# Headings with only these words sort entries, and do not say what they are about.
_SORTING = frozenset(
    stem(word)
    for word in """memory facts state status current log notes general misc key known knowledge decisions lessons
    learned recent important context long term reference summary overview next steps priorities todo done completed
    pending open active faits etat journal memoire 事实 事實 状态 狀態 日志 日誌 记忆 記憶 当前 前状""".split()
)


class EntryClaims:
    def __init__(self, entry: Entry) -> None:
        self._entry, self._marks, self.setting = entry, entry.marks, entry.setting
        self.columns = entry.columns
        self.is_filed_as_fact = entry.marks.kind in ("state", "fact")
        self._claim = self._marks.claim[:MOST_READ]

    @cached_property
    def statements(self) -> list[Statement]:
        return [statement for passage in self.passages for statement in passage.statements]

    @cached_property
    def claims(self) -> list[Statement]:
        """The statements that another could contradict."""
        return [statement for statement in self.statements if statement.is_asserted and statement.subject]

    def claims_near(self, other: EntryClaims) -> list[Statement]:
        """Those whose subject has a word of any of the other's."""
        return [statement for statement in self.claims if not statement.subject.isdisjoint(other._subjects)]

    @cached_property
    def _subjects(self) -> frozenset[str]:
        return frozenset[str]().union(*(statement.subject for statement in self.claims))

    @cached_property
    def has_a_task(self) -> bool:
        return any(statement.progress == "pending" for statement in self.claims)

    @cached_property
    def prose(self) -> str:
        """What it claims, without its date, its box or a label that only gives its kind."""
        text = self._with_box
        return text[box.end() :] if (box := _BOX.match(text)) else text

    @cached_property
    def filed_as(self) -> Progress:
        """What its box, its label or its heading says of it."""
        if box := _BOX.match(self._with_box):
            return "pending" if box[1] == " " else "done"
        heading = self._entry.section[-1] if self._entry.section else ""
        is_ahead = self._marks.key.lower() in _STEP_LABELS or _AHEAD.search(heading)
        if is_ahead:
            return "pending"
        return "done" if _BEHIND.search(heading) else ""

    @cached_property
    def passages(self) -> list[ParsedLine]:
        return passages(self.prose, self.filed_as)

    @cached_property
    def words(self) -> frozenset[str]:
        """Its subjects and its values."""
        return frozenset[str]().union(*(parsed_line.words for parsed_line in self.passages))

    @cached_property
    def topic(self) -> frozenset[str]:
        """What its headings say that it is about. The first of several is the file's title."""
        section = self._entry.section
        return _topic(section[1:] or section)

    @cached_property
    def occasion(self) -> str:
        """When it was written: a date, a counter such as "Day 31", both, or ""."""
        values = {value.key for statement in self.statements for value in statement.values}
        stamp = self._marks.stamp()
        is_dated = stamp and (dates.leading(self._claim) or str(stamp.value) not in values)
        day = self._marks.moment or stamp.text if stamp and is_dated else ""
        counters = (dates.counter(each) for each in (dates.without_leading(self._claim), *self._entry.section))
        return f"{day} {next(filter(None, counters), '')}".strip()

    @cached_property
    def days(self) -> frozenset[str]:
        """The dates that it speaks of, as against the one on which it was written."""
        stamp = self._marks.stamp() if self.occasion else None
        return frozenset(mention.text for mention in dates.mentions(self._claim)) - {stamp.text if stamp else ""}

    @cached_property
    def is_record(self) -> bool:
        """Whether it tells how things stood at one time, as a line of a log does."""
        if not self.is_filed_as_fact:
            return self._marks.kind == "log" or bool(self.occasion)
        is_written_up = dates.leading(self._claim) and self._entry.shape != "row"  # as `add` dates a fact
        return not is_written_up and bool(self.occasion) and bool(dates.mentions(self._claim) or self._is_under_a_day)

    @property
    def is_diary(self) -> bool:
        """A record, and on no list of what is to be done."""
        opening = dates.leading(self._claim)
        is_stamped = bool(opening and opening.value) or self._is_under_a_day
        return self.is_record and (self.filed_as != "pending" or is_stamped)

    @cached_property
    def is_lasting(self) -> bool:
        """Whether all of it stays true, whenever it was written."""
        is_rule = self._marks.kind in ("decision", "lesson", "works") or is_lasting(
            dates.without_leading(self._claim), self._entry.section
        )
        return is_rule or all(statement.is_lasting for statement in self.statements)

    @property
    def is_a_field(self) -> bool:
        """Whether it may be a line of a form that is filled in again and again, as "Risk: low" is."""
        is_stamped = self.is_filed_as_fact or dates.leading(self._claim)
        return bool(self._marks.key) and not is_stamped and len(self.words) <= _FIELD_WORDS

    def is_no_older_than(self, other: EntryClaims) -> bool:
        """False where that is not known."""
        if not (self.occasion and other.occasion):
            return False
        return self.occasion == other.occasion or self._marks.moment > other._marks.moment > ""

    @property
    def _is_under_a_day(self) -> bool:
        return topic_of(self._entry.section) != self._entry.section

    @cached_property
    def _with_box(self) -> str:
        text, key = dates.without_leading(self._claim), self._marks.key
        if self._entry.shape == "row":
            return self._row_as_prose()
        if label_kind(key) or key.lower() in _STEP_LABELS:
            return re.split("[:：]", text, maxsplit=1)[-1]
        return text

    def _row_as_prose(self) -> str:
        """Its first cell is the label of the others. A date or a source is left out."""
        row = zip(chain(self.columns, repeat("")), cells(self._claim), strict=False)
        stated = [
            cell for title, cell in row if dates.without_leading(cell) and not sourcing.SOURCE_COLUMN.search(title)
        ]
        return f"{stated[0]}: {'; '.join(stated[1:])}" if stated else ""


@lru_cache(maxsize=1024)
def _topic(titles: tuple[str, ...]) -> frozenset[str]:
    return content_words(" ".join(topic_of(titles))) - _SORTING


@lru_cache(maxsize=8192)
def _account(placeless: Entry) -> EntryClaims:
    return EntryClaims(placeless)


def account_of(entry: Entry) -> EntryClaims:
    return _account(entry._replace(line=0, end_line=0))
