"""Find the parts of a Markdown file that contain no memory entries: front matter, comments and fenced code blocks."""

from __future__ import annotations

import re
from typing import Literal, NamedTuple

from gitmemory.core.text.patterns import regex

# Up to 200 lines between "---" and "---" (or "..."). The group is those lines.
_FRONT_MATTER = regex(r"---[ \t]*\n((?:.*\n){0,200}?)(?:---|\.\.\.)[ \t]*(?:\n|\Z)")
# "name: ", "'due date':"
_YAML_KEY = regex(r"""["']?[^\W\d][\w .-]{0,60}["']?:(?:\s|$)""")
# A line with only "§", which Hermes Agent writes between entries
DIVIDER = regex(r"^[ \t]*§[ \t]*(?=\r?$)", re.MULTILINE)
# The opening line of a code block, a code span, or "<!--". Code spans are matched so that a "<!--" in one is skipped.
# It matches the line break before a code block, since searching for that is several times as fast as for "^".
_OPENER = regex(r"(?m)\n[ \t]*(?:(?P<backticks>`{3,})[^`\n]*|(?P<tildes>~{3,})[^~\n]*)$|`[^`\n]{1,500}`|<!--")


class HiddenPart(NamedTuple):
    """A part of a file that the parser skips."""

    kind: Literal["front matter", "comment", "fence"]
    line: int
    text: str
    is_closed: bool = True  # if False, `text` is only the opening mark, and nothing was skipped

    @property
    def lines(self) -> range:
        """The numbers of the lines that it covers."""
        line_count = self.text.rstrip("\n").count("\n") + 1
        return range(self.line, self.line + line_count)


def match_front_matter(text: str) -> re.Match[str] | None:
    """Match the front matter at the start of the text. Markdown that merely lies between two rules does not match."""
    match = _FRONT_MATTER.match(text)
    if match and _looks_like_yaml(match[1]):
        return match
    return None


def _looks_like_yaml(text: str) -> bool:
    lines = [line for line in text.split("\n") if line.strip() and not line.startswith("#")]
    if not lines or not _YAML_KEY.match(lines[0]):
        return False

    is_under_bare_key = False  # below a line such as "tags:", a list needs no indent
    for line in lines:
        if _YAML_KEY.match(line):
            is_under_bare_key = line.rstrip().endswith(":")
            continue
        is_indented = line[0].isspace()
        is_list_item = is_under_bare_key and line.startswith("- ")
        if not is_indented and not is_list_item:
            return False
    return True


def uses_entry_dividers(text: str) -> bool:
    """Return whether lines with only "§" separate the entries, as in the files that Hermes Agent writes."""
    return "§" in text and bool(DIVIDER.search(text))


def blank_hidden_parts(text: str) -> tuple[str, list[HiddenPart]]:
    """Blank out front matter, comments and code blocks. Return the remaining text and the parts that were removed.

    Every line keeps its number. A comment or code block that is never closed is listed, but hides nothing.
    """
    hidden: list[HiddenPart] = []
    visible_parts: list[str] = []
    visible_start = 0
    if front_matter := match_front_matter(text):
        hidden.append(HiddenPart("front matter", 1, front_matter[0]))
        visible_parts.append("\n" * front_matter[0].count("\n"))
        visible_start = front_matter.end()

    if _may_have_comment_or_code(text):
        for start, part in _find_comments_and_code(text, visible_start):
            hidden.append(part)
            if part.is_closed:
                visible_parts += [text[visible_start:start], _placeholder_for(part)]
                visible_start = start + len(part.text)
    return "".join(visible_parts) + text[visible_start:], hidden


def _may_have_comment_or_code(text: str) -> bool:
    # Searching for one character first is faster.
    return any(opener[0] in text and opener in text for opener in ("<!--", "```", "~~~"))


def _find_comments_and_code(text: str, position: int) -> list[tuple[int, HiddenPart]]:
    """Return each comment and code block from `position` on, together with its start offset."""
    parts = []
    unclosed_kinds = set()  # after one unclosed opener, later ones of its kind are ignored
    text = "\n" + text  # so that the first line has a line break before it too; this moves every offset by one
    line = 0
    previous_start = 0
    while opener := _OPENER.search(text, position):
        start, position = opener.span()
        fence = opener["backticks"] or opener["tildes"]
        is_code_span = not fence and opener[0] != "<!--"
        kind: Literal["fence", "comment"] = "fence" if fence else "comment"
        if is_code_span or kind in unclosed_kinds:
            continue

        if fence:
            start += 1  # skip the line break
        line += text.count("\n", previous_start, start)
        previous_start = start

        # A code block ends at a line with only a fence that is at least as long as the opening one.
        closing_pattern = rf"\n[ \t]*{fence}{fence[0]}*[ \t]*(?=\n|\Z)" if fence else "-->"
        closer = re.compile(closing_pattern).search(text, position)
        if closer:
            position = closer.end()
            parts.append((start - 1, HiddenPart(kind, line, text[start:position])))
        else:
            unclosed_kinds.add(kind)
            parts.append((start - 1, HiddenPart(kind, line, text[start:position], is_closed=False)))
    return parts


def _placeholder_for(part: HiddenPart) -> str:
    """Return the text that replaces a hidden part, with the same number of lines."""
    is_indented_code = part.kind == "fence" and part.text.startswith(("  ", "\t"))
    if not is_indented_code:
        return "\n" * part.text.count("\n")

    # Each line becomes a code span, so that the code stays part of the list item above it.
    code_lines = []
    for line in part.text.split("\n"):
        if line.strip(" \t`~"):
            code_lines.append(f"    `{line.strip(' `~')}`")
        else:
            code_lines.append("    `")
    return "\n".join(code_lines)
