"""Signs that a tool damaged a text."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gitmemory.core.matching import damage
from gitmemory.core.matching.damage import (
    count_escaped_entries,
    find_misdecoded,
    is_garbled,
    is_joined_into_line,
    repair_encoding,
)


@pytest.mark.parametrize(
    "new", ["The cafÃ© is open", "The caf? is open", "The caf\\u00e9 is open", "The caf\ufffd is open"]
)
def test_a_character_that_came_back_as_others_is_garbled(new):
    assert is_garbled("The café is open", new)


def test_one_that_was_respelled_is_not():
    assert not is_garbled("The café is open", "The cafe is open")


def test_an_entry_is_run_into_another_only_with_its_bullet():
    assert is_joined_into_line("Ink is dear", "The van is blue- Ink is dear")
    assert not is_joined_into_line("Ink is dear", "The van is blue. Ink is dear")


def test_a_written_out_line_end_counts_outside_code():
    assert count_escaped_entries(r"One\n- Two\n- Three") == 2
    assert count_escaped_entries(r"Split on `\n- `") == 0


@pytest.mark.parametrize(
    "text", ["„Fuß“", "CAFÉ…", "“AMANHÃ”", "“café…”", "NESTLÉ®", "víš…", "„Ä“", "été — là", "Її вії, Рівне", "«Всё»"]
)
def test_sound_text_is_not_misdecoded(text):
    assert not find_misdecoded(text)
    assert repair_encoding(text) == text


@pytest.mark.parametrize(
    ("text", "code_page"),
    [
        *[(text, "cp1252") for text in ("café", "CAFÉ", "„Fuß“", "a — b", "£5", "привет", "日本語", "Öl")],
        *[(text, "cp1251") for text in ("├── a.md ← b", "└── c", "a — b", "привет")],
    ],
)
def test_misdecoded_text_is_found_and_repaired(text, code_page):
    garbled = text.encode().decode(code_page)
    assert find_misdecoded(garbled)
    assert repair_encoding(garbled) == text


@given(st.sampled_from([*damage._WESTERN_SIGNS, *damage._CYRILLIC_SIGNS]).flatmap(st.from_regex))
def test_the_quick_search_misses_no_sign(text):
    assert damage.find_misdecoded(text)
