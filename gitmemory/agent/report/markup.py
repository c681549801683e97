"""Turn Markdown from the memory into a tree of elements, which both the template and `timeline.js` can display.

Only code, bold text, links and nested lists are recognised. All else is shown as it was typed, so that no character of
a name such as `__init__.py` or `*.md` is lost. A link is shown with its address, and cannot be clicked.
"""

from __future__ import annotations

import textwrap
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby, islice
from typing import Any, NamedTuple

from markupsafe import Markup

from gitmemory.core.markdown.blocks import BULLET
from gitmemory.core.markdown.hidden import blank_hidden_parts
from gitmemory.core.text.patterns import regex
from gitmemory.core.text.secrets.masking import make_printable
from gitmemory.core.text.words import diff_words, one_line

# Plain text, or an element as [tag, *children]. A tag never comes from the memory's text.
Node = str | list[Any]

_MAX_LIST_DEPTH = 5
_LINE_TAGS = ("li", "div")
_TAG_BY_SIGN = {"=": "span", "-": "del", "+": "ins"}

_MARKUP_CHARACTER = regex(r"[`*\n]|\]\(")
_VISIBLE_CHARACTER = regex(r"\S")
# "`make`", "`` a ` b ``", "**Never**" or "[Deploys](deploy.md)". In an entry's text, a code block under a list item has
# become a code span for each line and a lone backtick for each fence: "` `cd app` `make` `".
# A message may quote the start of an entry, ending in '…"'. A mark that was left open there does not reach past it.
_INLINE_MARKUP = regex(
    r"""(?x)
      (?<!\S) (?P<code_lines> (?: ` (?:[^`\s][^`]{0,300}`)? [ ] ){2,200} ) ` (?!\S)
    | (?<!`) (?P<ticks> `{1,9} ) (?!`) (?P<code> (?:(?!…").){1,1000}? ) (?<!`) (?P=ticks) (?!`)
    | (?<![A-Za-z0-9/*]) \*\* (?P<bold> [^\s/*] (?:(?!…").){0,400}? ) (?<!\s) \*\* (?![A-Za-z0-9*])
    | (?<![\w\]]) \[ (?P<title> [^][]{1,200} ) \] (?P<address> \( [^()\s]{1,500} \) )"""
)
_CODE_LINE = regex(r"`(?:([^`\s][^`]*)`)? ")  # "`make` ", or "` " for a blank line


class _Span(NamedTuple):
    """A stretch of text in one style. A span with one of `_LINE_TAGS` starts a new line, and its text is a space."""

    tag: str  # "" for plain text
    text: str
    depth: int = 0  # how far a new line is indented
    change: str = ""  # in a comparison: "span" if unchanged, "del" or "ins"


def parse_markdown(text: str) -> list[Node]:
    """Return the nodes for a text. Secrets are masked first."""
    return _build_nodes(_parse_spans(text))


def parse_change(old_text: str, new_text: str) -> list[Node]:
    """Return the nodes for a new text, with the same words marked as removed or added as `log` and `diff` mark."""
    old = _SpanReader(list(_split_code_blocks(_parse_spans(old_text))))
    new = _SpanReader(list(_split_code_blocks(_parse_spans(new_text))))

    spans = []
    for sign, words in diff_words(old.text, new.text):
        if sign == "=":
            old.take(words)
        reader = old if sign == "-" else new
        spans += [span._replace(change=_TAG_BY_SIGN[sign]) for span in reader.take(words)]
    return _build_nodes(spans)


def to_html(nodes: Sequence[Node]) -> Markup:
    """Return the nodes as HTML, with all their text escaped."""
    parts = []
    for node in nodes:
        if isinstance(node, str):
            parts.append(node)
        else:
            tag, *children = node
            parts.append(Markup(f"<{tag}>{to_html(children)}</{tag}>"))
    return Markup().join(parts)


# Reading Markdown


@lru_cache(maxsize=1024)  # the new text of one revision is the old text of the next
def _parse_spans(text: str) -> Sequence[_Span]:
    text = make_printable(text)
    if not _MARKUP_CHARACTER.search(text):
        return [_Span("", text)]
    if "\n" not in text:
        return list(_parse_inline(text))

    lines = text.split("\n")
    _, hidden_parts = blank_hidden_parts(text)
    spans: list[_Span] = []
    start = 0
    for part in hidden_parts:
        if part.kind == "fence" and part.is_closed:
            spans += _parse_lines(lines[start : part.line - 1])
            start = part.lines[-1]
            code = "\n".join(lines[part.line : start - 1])
            spans += [_Span("div", " "), _Span("pre", textwrap.dedent(code)), _Span("div", " ")]
    return spans + list(_parse_lines(lines[start:]))


def _parse_lines(lines: Sequence[str]) -> Iterator[_Span]:
    """Yield the spans of some lines without code blocks. Wrapped lines are joined."""
    paragraphs: list[list[str]] = [[]]
    for line in lines:
        if BULLET.match(line) or line.lstrip().startswith(">") or not line.strip():
            paragraphs.append([])
        if line.strip():
            paragraphs[-1].append(line)

    list_indents: list[int] = []  # of the lists that are open, outermost first
    for index, paragraph in enumerate(filter(None, paragraphs)):
        text = "\n".join(paragraph)
        bullet = BULLET.match(paragraph[0])
        if bullet:
            indent = len(text) - len(text.lstrip())
            list_indents = [outer for outer in list_indents if outer < indent] + [indent]
        depth = min(len(list_indents), _MAX_LIST_DEPTH)

        if bullet and not bullet[0].strip()[0].isdigit():
            text = text[bullet.end() :]
            yield _Span("li", " ", depth)
        elif bullet or index:
            yield _Span("div", " ", depth)
        # Mask again, because a secret may be recognised only once it is on the same line as its label.
        yield from _parse_inline(make_printable(one_line(text)))


def _parse_inline(text: str, tag: str = "") -> Iterator[_Span]:
    """Yield the spans of one line. `tag` is the style of the text that has no markup of its own."""
    position = 0
    for match in _INLINE_MARKUP.finditer(text):
        yield _Span(tag, text[position : match.start()])
        position = match.end()
        if match["code_lines"]:
            # The first span is the opening fence's language, or inline code that came before the block.
            before_block, *code_lines = _CODE_LINE.findall(match["code_lines"])
            yield _Span("code", before_block)
            yield _Span("pre", "\n".join(code_lines).strip())
        elif match["code"]:
            yield _Span("code", match["code"].strip())
        elif match["bold"]:
            yield from _parse_inline(match["bold"], "strong")
        else:
            yield from _parse_inline(match["title"], tag)
            yield _Span("small", f" {match['address']}")
    yield _Span(tag, text[position:])


# Comparing


def _split_code_blocks(spans: Sequence[_Span]) -> Iterator[_Span]:
    """Turn each code block into lines of code, in which single words can be marked."""
    for span in spans:
        if span.tag != "pre":
            yield span
            continue
        for line in span.text.split("\n"):
            yield _Span("div", " ")
            yield _Span("code", line)
        yield _Span("div", " ")


class _SpanReader:
    """Hands out the spans of a text in order, cut at the ends of the passages that `diff_words` found in it."""

    def __init__(self, spans: list[_Span]) -> None:
        self.text = "".join(span.text for span in spans)
        self._spans = spans[::-1]  # the next one is last

    def take(self, words: str) -> list[_Span]:
        """Remove and return the spans for the next passage. Spaces are not counted, as `diff_words` collapses them."""
        wanted_count = _count_visible(words)
        taken = []
        while self._spans and (wanted_count or words[-1].isspace()):
            span = self._spans.pop()
            first_unwanted = next(islice(_VISIBLE_CHARACTER.finditer(span.text), wanted_count, None), None)
            if not first_unwanted:
                wanted_count -= _count_visible(span.text)
                taken.append(span)
                continue

            head = span.text[: first_unwanted.start()]
            if not words[-1].isspace():
                head = head.rstrip()
            self._spans.append(span._replace(text=span.text[len(head) :]))
            taken.append(span._replace(text=head))
            break
        return taken


def _count_visible(text: str) -> int:
    return len("".join(text.split()))


# Building the tree


def _build_nodes(spans: Sequence[_Span]) -> list[Node]:
    first_line: list[_Span] = []
    lines: list[tuple[_Span, list[_Span]]] = []
    current_line = first_line
    for span in spans:
        if span.tag in _LINE_TAGS:
            current_line = []
            lines.append((span, current_line))
        elif span.text:
            current_line.append(span)

    nodes = _build_line(first_line)
    for line_start, line in lines:
        if line:
            node: Node = [line_start.tag, *_build_line(line)]
            for _ in range(line_start.depth):
                node = ["ul", node]
            nodes.append(node)
    return nodes


def _build_line(spans: Sequence[_Span]) -> list[Node]:
    nodes: list[Node] = []
    for change, passage in groupby(spans, key=lambda span: span.change):
        children: list[Node] = [[span.tag, span.text] if span.tag else span.text for span in passage]
        if change:
            nodes.append([change, *children])
        else:
            nodes += children
    return nodes
