"""A `(because: ID)` mark is read as people type it, and changes nothing else about its entry."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rule_cases import check_edit, rules_fired
from support import LEDGER_HEAD, bullets
from text_history import TextHistory

from gitmemory.core.base.author import ANY_AGENT
from gitmemory.core.formats.ledger.reading import read_book
from gitmemory.core.formats.ledger.role import LEDGER
from gitmemory.core.formats.memory import MEMORY
from gitmemory.core.formats.todo import TODO, find_question, read_items
from gitmemory.core.markdown.declarations import wording_hash
from gitmemory.core.matching.analysis import analyze
from gitmemory.core.text.causes import find_causes, format_causes, without_causes

# Some ids look like a figure, a commit, an amount, a date or an order number.
IDS = st.sampled_from(["2345abcd", "23456723", "usd23456", "2345days", "inv23456", "mar23abc", "e2345e67"])
IDS |= st.text("abcdefghijklmnopqrstuvwxyz234567", min_size=7, max_size=7).map("2{}".format)
FORMS = st.sampled_from(["(because: {})", "(Because:{})", "( BECAUSE : {} )", "[because: {}]", "(because: {}.)"])
SPELLINGS = st.sampled_from([str, str.upper, "`{}`".format])


@st.composite
def marks(draw):
    spell = draw(SPELLINGS)
    ids = draw(st.lists(IDS, min_size=1, max_size=3))
    separator = draw(st.sampled_from([", ", ",", " ", " and ", "; "]))
    return " " + draw(FORMS).format(separator.join(map(spell, ids)))


ENTRIES = st.sampled_from(
    [
        "2026-03-01 Sales: 6{}",
        "2026-03-01 Sales: 6{} (source: Stripe)",
        "2026-03-01 Sales: 6 (source: memory){}",
        "2026-03-01 Revenue was $900{}.",
        "2026-03-01 Revenue will be $900 (estimate){}",
        "2026-03-01 The van is blue{}",
        "2026-03-01 Go upmarket{} and drop the cheap range",
        "2026-03-01 I think the shop is closed{}",
        "2026-03-01 The API token is kept in the vault{}",
        "2026-03-01 Password reset{}",
        "2026-03-01 Killed: paid ads, because no one bought{}",
        "2026-03-01 Killed: paid ads{}",
        "2026-03-01 The sale is on (until: 2026-06-01){}",
        "2026-03-01 " + "word " * 116 + "end{}",
        "No date here{}",
    ]
)
TASKS = st.sampled_from(
    [
        "[ ] Reprice{}",
        "[x] Reprice{}",
        "Reprice — done{}",
        "[ ] Reprice{} (blocked on: the shop; unblocks: owner)",
        "[ ] Reprice, blocked on the shop{}",
        "[ ] Question: May I reprice?{} (blocked on: an answer; unblocks: owner)",
        "[ ] Question: May I reprice? (blocked on: an answer; unblocks: owner){}",
    ]
)
LEDGERS = st.sampled_from(
    [
        LEDGER_HEAD + "| 2026-03-01 | -9.00 USD | Recorder{} | invoice 7 |\n",
        LEDGER_HEAD + "| 2026-03-01 | -9.00 USD | Recorder | invoice{} |\n",
        LEDGER_HEAD + "| 2026-03-01 | -9.00 USD | Recorder |{} |\n",
        LEDGER_HEAD + "| 2026-03-01 | -9.00 USD{} | Recorder | till |\n",
        "- 2026-03-01 -$9.00 Recorder, order{}\n",
        "- 2026-03-01 -$9.00 Recorder{} (source: invoice 7)\n\nTotal: -$9.00{}\n",
    ]
)


def with_and_without(template, mark):
    return template.replace("{}", mark), template.replace("{}", "")


def verdict(before, after, path="MEMORY.md"):
    return [(finding.rule, finding.level, finding.message) for finding in check_edit({path: before}, {path: after})]


@pytest.mark.parametrize(
    ("text", "rest"),
    [
        ("Go (because: kr6l3mwh, 2345abcd)", "Go"),
        ("Go (because: kr6l3mwh) (because: 2345abcd, kr6l3mwh).", "Go."),
        ("(because: kr6l3mwh,\n  2345abcd) Go", "Go"),
        ("Go（because：kr6l3mwh，2345abcd）", "Go"),
        ("Go (source: mail; because: kr6l3mwh, 2345abcd)", "Go (source: mail)"),
        ("Go (because: kr6l3mwh, 2345abcd, source: mail)", "Go (source: mail)"),
        ("Go (because: kr6l3mwh, 2345abcd, evidence: mail)", "Go (evidence: mail)"),
        ("Go (because: kr6l3mwh, 2345abcd; estimate)", "Go (estimate)"),
        ("Go (check: a; because: kr6l3mwh 2345abcd; until: 2026-06-01)", "Go (check: a; until: 2026-06-01)"),
        ("Go *(because: kr6l3mwh, 2345abcd)*", "Go"),
        ("Go (**because:** kr6l3mwh, 2345abcd)", "Go"),
    ],
)
def test_a_mark_as_people_type_it(text, rest):
    assert (find_causes(text), without_causes(text)) == (["kr6l3mwh", "2345abcd"], rest)


@pytest.mark.parametrize(
    "text",
    [
        "Go (because: the shop closed)",
        "Go (because: kr6l3mwh was wrong)",
        "Go (because: kr6l3mwh, mostly)",
        "Go (because: shipping problems)",
        "Go (because: shipping and delivery)",
        "Go (because: Facebook)",
        "Go (because: kr6l3mw)",
        "Go (because:)",
        "Go, because: kr6l3mwh",
    ],
)
def test_anything_else_is_prose(text):
    assert (find_causes(text), without_causes(text)) == ([], text)


def test_formatting_causes():
    assert format_causes([]) == ""
    assert format_causes(["kr6l3mwh", "2345abcd", "kr6l3mwh"]) == " (because: kr6l3mwh, 2345abcd)"


def test_a_wrapped_mark_and_a_labels_mark_are_read():
    (entry,) = MEMORY.read("Plans (because: vqyydywb):\n- Go (because:\n  kr6l3mwh,\n  2345abcd)\n").entries
    assert entry.marks.causes == ["kr6l3mwh", "2345abcd", "vqyydywb"]


def test_a_wording_has_the_hash_that_earlier_releases_stored():
    assert wording_hash("Go (because: shipping) (source: mail)") == "fff77eca"


@settings(max_examples=60, deadline=None)
@given(ENTRIES, marks())
def test_a_mark_changes_nothing_in_a_memory_entry(template, mark):
    def describe(text):
        parsed = analyze(text)
        figures = [figure.text for figure in parsed.marks.figures]
        facts = (parsed.fingerprint, parsed.key, parsed.marks.claim, parsed.marks.post_mortem, parsed.marks.is_sourced)
        return facts, figures, verdict("", bullets(text))

    marked, unmarked = with_and_without(template, mark)
    assert find_causes(marked)
    assert describe(marked) == describe(unmarked)


@settings(max_examples=30, deadline=None)
@given(ENTRIES, marks())
def test_adding_or_dropping_a_mark_is_no_finding_and_keeps_the_dates(template, mark):
    marked, unmarked = map(bullets, with_and_without(template, mark))
    assert verdict(unmarked, marked) == verdict(marked, unmarked) == []

    history = TextHistory()
    first_commit = history.save(unmarked)
    (first,) = history.blame()
    for text in (marked, unmarked):
        history.save(text)
        (belief,) = history.blame()
        assert (belief.id, belief.since.commit) == (first.id, first_commit)


@settings(max_examples=40, deadline=None)
@given(TASKS, marks())
def test_a_mark_changes_nothing_in_a_task(template, mark):
    def describe(text):
        (item,) = read_items(TODO.read(text))
        return item.task, find_question(item), TODO.task_name(item.entry)

    marked, unmarked = map(bullets, with_and_without(template, mark))
    assert describe(marked) == describe(unmarked)
    assert verdict(unmarked, marked, "TODO.md") == verdict(marked, unmarked, "TODO.md") == []


@settings(max_examples=40, deadline=None)
@given(LEDGERS, marks())
def test_a_mark_changes_nothing_in_a_ledger(template, mark):
    def describe(text):
        book = read_book(LEDGER.read(text))
        return [row[1:] for row in (*book.transactions, *book.totals)], verdict("", text, "LEDGER.md")

    marked, unmarked = with_and_without(template, mark)
    assert describe(marked) == describe(unmarked)
    assert verdict(unmarked, marked, "LEDGER.md") == verdict(marked, unmarked, "LEDGER.md") == []


def test_a_short_task_keeps_the_id_that_others_cite_when_it_is_blocked():
    history = TextHistory(TODO)
    ids = set()
    for task in ("[ ] Reprice", "[ ] Reprice (blocked on: the shop; unblocks: owner)", "[x] Reprice"):
        history.save(bullets(task))
        ids.add(history.belief("Reprice").id)
    assert len(ids) == 1


def test_a_mark_may_not_be_put_into_the_owners_words():
    directive = "## 2026-03-01\nRaise the price{}\n"
    marked, unmarked = with_and_without(directive, " (because: kr6l3mwh)")
    assert "append-only" in rules_fired(
        {"HUMAN_DIRECTIVE.md": unmarked}, {"HUMAN_DIRECTIVE.md": marked}, author=ANY_AGENT
    )
