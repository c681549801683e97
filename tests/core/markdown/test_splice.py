"""Adding and removing items near a label."""

import pytest

from gitmemory.core.formats import MEMORY
from gitmemory.core.markdown.splice import apply_splices, splice_to_insert_outside_labels, splices_to_remove_all


def shown(text):
    return [entry.labelled_text for entry in MEMORY.read(text).entries]


@pytest.mark.parametrize(
    ("text", "lines", "expected"),
    [
        ("- Never:\n  - a\n  - b\n- c\n", [2], "- Never:\n  - b\n- c\n"),
        ("- Never:\n  - a\n  - b\n- c\n", [2, 3], "- c\n"),
        ("- A:\n  - B:\n    - x\n- c\n", [3], "- c\n"),
        ("# M\n\nNever:\n\n- a\n\nText.\n", [5], "# M\n\nText.\n"),
        ("<!-- observed: 2026-03-01 -->\n- Never:\n  - a\n- c\n", [3], "- c\n"),
        ("Never:\n- a\n\nText.\n\n- c\n", [4], "Never:\n- a\n\n---\n\n- c\n"),
        ("Never:\n- a\n\nDo:\n- b\n\nText.\n\n- c\n", [5, 7], "Never:\n- a\n\n---\n\n- c\n"),
    ],
)
def test_a_label_goes_with_its_last_item_and_gains_no_other(text, lines, expected):
    document = MEMORY.read(text)
    leaving = [entry for entry in document.entries if entry.line in lines]
    assert apply_splices(document, *splices_to_remove_all(document, leaving)).text == expected


@pytest.mark.parametrize("line", [1, 2, 3, 4, 5, 6, 7])
def test_a_new_item_never_comes_under_a_label(line):
    document = MEMORY.read("Do:\n- a\n\nNever:\n- b\n- c\n")
    after = apply_splices(document, splice_to_insert_outside_labels(document, line, ["- new"]))
    assert sorted(shown(after.text)) == ["Do: a", "Never: b", "Never: c", "new"]
