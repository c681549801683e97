"""Fitting text to a width, and colouring it."""

import sys

import pytest

from gitmemory.cli.terminal import cut, cut_start, display_width, join, pad, paint, render, wrap

TOKEN = "ghp_" + "x7Kq2mVb9RtL4wZn8PdY3sHc6JfA1uGe5NoB"


@pytest.fixture
def terminal(monkeypatch):
    """Return `render` as it works on a terminal with colours."""

    def render_on_terminal(text):
        monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
        return render(text)

    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.setenv("TERM", "xterm")
    return render_on_terminal


def test_wide_characters_take_two_columns():
    assert [display_width(text) for text in ("abc", "中文", "e\u0301", "한a")] == [3, 4, 1, 3]
    assert pad("中", 4) == "中  "


def test_cutting():
    assert cut("one two three", 9) == "one two…"
    assert cut("中文中文中文", 6) == "中文…"
    assert cut("one two", 7) == cut("one two", None) == "one two"
    assert cut_start("one two three", 9) == "…three"


def test_wrapping():
    assert wrap("one two three four", 9, indent=2) == "one two\n  three\n  four"
    assert wrap("中文中文中文", 5) == "中文\n中文\n中文"
    assert wrap("one two three four five", 9, max_rows=2) == "one two\nthree fo…"
    assert wrap("one two three", None) == "one two three"


def test_a_secret_is_masked_before_it_is_cut():
    assert TOKEN[:12] not in cut(f"key {TOKEN}", 24) + wrap(f"key {TOKEN}", 24) + cut_start(f"{TOKEN} key", 43)


def test_colours_survive_cutting_and_reach_only_a_terminal(terminal, monkeypatch):
    line = cut(join(["a ", paint("long word", "red")]), 8)
    assert render(line) == "a long…"
    assert terminal(line) == "a \x1b[31mlong\x1b[0m…"
    monkeypatch.setenv("NO_COLOR", "1")
    assert terminal(line) == "a long…"


def test_colours_let_no_escape_or_secret_through(terminal):
    assert terminal(paint("\x1b[2J", "red")) == "\x1b[31m\\x1b[2J\x1b[0m"
    assert terminal(join([paint(TOKEN[:9], "red"), TOKEN[9:]])) == "[REDACTED]"
