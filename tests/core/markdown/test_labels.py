"""Reading a line that only introduces a list as a heading."""

from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gitmemory.core.formats import CHARTER, DIRECTIVES, LEDGER, MEMORY, TODO
from gitmemory.core.formats.notes import NOTES
from gitmemory.core.markdown.document import texts_by_section
from gitmemory.core.markdown.labels import BulletLabel, Label, decode_section, encode_section
from gitmemory.core.markdown.splice import end_of_section

LINES = [
    "",
    "",
    "# Memory",
    "## 2026-03-02",
    "Title",
    "---",
    "§",
    "**Reasons:**",
    "**Sizes**",
    "Never:",
    "**Host:** birch",
    "A whole sentence.",
    "> a quote",
    "- Done so far:",
    "- 2026-03-02 Stock (source: count):",
    "- The van is blue",
    "- [ ] Pack:",
    "1. First",
    "-",
    "  - Buy ads",
    "  - Later:",
    "  * Mail them",
    "    - deep down",
    "\t- tabbed",
    "  wrapped text",
    "| a | b |",
    "|---|---|",
    "```",
    "<!-- a comment -->",
    "<!-- observed: 2026-03-01 -->",
]
files = st.builds(str.join, st.sampled_from(["\n", "\r\n"]), st.lists(st.sampled_from(LINES), max_size=14))
seeded = settings(derandomize=True, max_examples=500, deadline=None, database=None)


def shown(text):
    return [entry.labelled_text for entry in MEMORY.read(text).entries]


def test_labels_are_headings_and_their_items_are_entries():
    text = "# M\n**Reasons:**\n\n- Tape holds\n- Later:\n  - Boxes\n    are small\n- Twine\n\nA paragraph.\n- Outside\n"
    document = MEMORY.read(text)
    reasons = Label("**Reasons:**")
    later = BulletLabel("Later:")
    assert [(each.line, each.end_line, each.section, each.is_label) for each in document.outline.headings] == [
        (1, 1, ("M",), False),
        (2, 2, ("M", reasons), True),
        (5, 5, ("M", reasons, later), True),
    ]
    assert [(each.line, each.end_line, each.text, each.section[1:]) for each in document.entries] == [
        (4, 4, "Tape holds", (reasons,)),
        (6, 7, "Boxes are small", (reasons, later)),
        (8, 8, "Twine", (reasons,)),
        (10, 10, "A paragraph.", ()),
        (11, 11, "Outside", ()),
    ]
    assert [end_of_section(document, line) for line in (1, 2, 5)] == [12, 9, 8]
    assert document.has_title


@pytest.mark.parametrize(
    "title",
    [
        "Done so far:",
        "**Done so far:**",
        "**Done so far**:",
        "**Sizes**",
        "Backend",
        "2026-03-02",
        "2026-03-02 Never do these:",
        "Week 12:",
        "Stock (source: count of 2026-03-01):",
        "Stock: (reconfirmed: 2026-03-05, source: count)",
        "Fixes in `a.py`:",
        "核心边界：",
    ],
)
def test_a_bullet_that_only_introduces_its_children_is_a_label(title):
    entries = MEMORY.read(f"- {title}\n  - one\n  - two\n").entries
    assert [entry.section for entry in entries] == [(BulletLabel(title),), (BulletLabel(title),)]


@pytest.mark.parametrize(
    "title",
    [
        "The courier collects at noon",
        "**Never deploy on Fridays**",
        "**Courier:** collects at noon",
        "Courier: slow, because:",
        "The shop is closed. Reasons:",
        "Revenue was $900:",
        "3 open bugs:",
        "[ ] Pack:",
        "[x] 2026-03-02 Pack:",
        "2026-03-02 [ ] Pack:",
        "✅ **Shipped**",
        "**Index rebuilt** — it paid off:",
        "Postgres (we left MySQL)",
        "Rewrote the remaining boundary documents in plain words:",
        "我们的仓库在里昂",
    ],
)
def test_a_bullet_with_a_claim_a_figure_or_a_checkbox_stays_whole(title):
    assert shown(f"- {title}\n  - one\n") == [f"{title}\n  - one"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("- Never:\n", ["Never:"]),
        ("Never:\n\nA paragraph.\n", ["Never:", "A paragraph."]),
        ("Run this:\n```\nmake\n```\n- Unrelated\n", ["Run this:", "Unrelated"]),
        ("Never:\n- a\n\n- b\n", ["Never: a", "Never: b"]),
        ("Never:\n- a\n\n---\n\n- b\n", ["Never: a", "b"]),
        ("Never:\n- a\n§\n- b\n", ["Never: a", "b"]),
        ("Never:\n  - a\n", ["Never: a"]),
        ("**Do:**\n- a\n\n**Sizes**\n1. b\n", ["**Do:** a", "**Sizes**: b"]),
        ("- Never:\n\t- a is bad\n\t\t- very\n- b\n", ["Never: a is bad\n  - very", "b"]),
        ("- Never:\n  - a\n\n  But ask first.\n", ["Never:\n  - a But ask first."]),
        ("<!-- observed: 2026-03-01 -->\n- Never:\n  - a\n", ["2026-03-01 Never: a"]),
    ],
)
def test_where_a_list_starts_and_ends(text, expected):
    assert shown(text) == expected


def test_a_list_that_is_nested_very_deeply_loses_nothing():
    text = "".join(f"{'  ' * depth}- Level:\n" for depth in range(600)) + "  " * 600 + "- the end\n"
    assert "the end" in shown(text)[-1]


def test_only_memory_files_and_notes_have_labels():
    text = "- Never:\n  - Buy ads\n"
    assert [role for role in (CHARTER, DIRECTIVES, LEDGER, TODO, MEMORY, NOTES) if role.read(text).labels] == [
        MEMORY,
        NOTES,
    ]


def test_an_item_inherits_what_it_does_not_say_itself():
    text = (
        "## Facts\n- 2026-03-02 Stock (source: count) (until: 2026-04-01) (pinned):\n"
        "  - Mugs sold: 140 units\n  - 2026-03-05 Posters sold: 35 units (estimate)\n"
    )
    mugs, posters = (entry.marks for entry in MEMORY.read(text).entries)
    assert (mugs.day(), mugs.is_sourced, mugs.is_estimate, mugs.unsourced_figures) == (
        date(2026, 3, 2),
        True,
        False,
        [],
    )
    assert (mugs.expiry_days, mugs.is_pinned, mugs.kind) == ([date(2026, 4, 1)], True, "fact")
    assert (posters.day(), posters.is_estimate, posters.parsed_citations) == (date(2026, 3, 5), True, [])


@pytest.mark.parametrize(
    ("title", "kind"), [("Lessons:", "lesson"), ("2026-03-02 Decided:", "decision"), ("Fixed the failed attempts:", "")]
)
def test_a_label_gives_a_kind_only_if_it_says_no_more(title, kind):
    assert MEMORY.read(f"- {title}\n  - one\n").entries[0].marks.kind == kind


@seeded
@given(files)
def test_the_quick_reading_agrees_with_the_outline(text):
    quick = [(each, encode_section(section)) for section, texts in texts_by_section(text, True) for each in texts]
    assert quick == [(entry.text, encode_section(entry.section)) for entry in MEMORY.read(text).entries]


@seeded
@given(files)
def test_labels_and_entries_cover_the_lines_of_the_flat_reading_once(text):
    def lines(document):
        spans = [*document.entries, *document.outline.headings]
        numbers = [number for span in spans for number in range(span.line, span.end_line + 1)]
        return sorted(number for number in numbers if any(map(str.isalpha, document.lines[number - 1])))

    document = MEMORY.read(text)
    assert len(lines(document)) == len(set(lines(document)))
    if "```" not in text and "<!--" not in text:  # which hide lines between a label and its items
        assert lines(document) == lines(document.without_labels)
    for label in document.labels:
        assert document.items_under(label)
        assert decode_section(encode_section(label.section)) == label.section
