"""Hypothesis strategies for memory files and for edits of them. Every line that says something has its own words."""

import re
from typing import NamedTuple

from hypothesis import strategies as st
from support import phrases

ENTRY_KINDS = ("item", "nested list", "paragraph")
KINDS = (*ENTRY_KINDS, "item", "item", "heading", "labelled list", "code", "comment", "table")
WORDS = re.compile(r"(?:[a-z]{8} ){5}[a-z]{8}")


class Part(NamedTuple):
    """A piece of a file. A `name` stays the same through edits."""

    name: str
    kind: str
    lines: tuple


class Author:
    """Draws files and edits, with words that it has not used before."""

    def __init__(self, draw):
        self.draw = draw
        self.words = phrases(0)

    def file(self):
        parts = [self.part("front matter")] if self.draw(st.booleans()) else []
        return parts + [
            self.part(kind) for kind in self.draw(st.lists(st.sampled_from(KINDS), min_size=3, max_size=12))
        ]

    def part(self, kind):
        body = [self.line(kind) for _ in range(self.draw(st.integers(1, 4)))]
        name = next(self.words)
        lines = {
            "front matter": ["---", *body, "---"],
            "heading": [f"{'#' * self.draw(st.integers(2, 3))} {name}"],
            "item": [f"- {name}"],
            "paragraph": [f"{name}."],
            "nested list": [f"- {name}.", *body],
            "labelled list": [f"- {name}:", *body],
            "code": ["```sh", *body, "```"],
            "comment": ["<!--", *body, "-->"],
            "table": [f"| {name} | Note |", "|---|---|", *body],
        }[kind]
        return Part(name, kind, tuple(lines))

    def line(self, kind):
        words = next(self.words)
        if kind == "front matter":
            return f"{words[:8]}: {words}"
        return {"table": f"| {words} | ok |", "nested list": f"  - {words}", "labelled list": f"  - {words}"}.get(
            kind, words
        )

    def edited(self, parts, spare=(), moves=True):
        """Return the parts after a few edits, and the names of those that were touched. Those in `spare` are not."""
        parts, touched = list(parts), set()
        for _ in range(self.draw(st.integers(1, 3))):
            first = int(bool(parts) and parts[0].kind == "front matter")
            free = [index for index, part in enumerate(parts) if part.name not in spare]
            action = self.draw(st.sampled_from(["insert", "delete", "edit", "edit", "edit", *["move"] * moves]))
            if action == "insert" or not free:
                part = self.part(self.draw(st.sampled_from([kind for kind in KINDS if moves or kind != "heading"])))
                parts.insert(self.draw(st.integers(first, len(parts))), part)
                touched.add(part.name)
                continue
            index = self.draw(st.sampled_from(free))
            part = parts[index]
            touched.add(part.name)
            if action == "delete" and (moves or part.kind != "heading"):
                del parts[index]
            elif action == "move" and part.kind in ENTRY_KINDS:
                del parts[index]
                parts.insert(self.draw(st.integers(first, len(parts))), part)
            elif moves or part.kind != "heading":
                parts[index] = self._with_edited_line(part)
        return parts, touched

    def _with_edited_line(self, part):
        lines = list(part.lines)
        worded = [index for index, line in enumerate(lines) if WORDS.search(line)]
        body = [index for index in worded if index]  # below a title, a fence or a table's head
        action = self.draw(st.sampled_from(["replace", "insert", "delete"]))
        if action == "insert" and body:
            lines.insert(self.draw(st.sampled_from(body)), self.line(part.kind))
        elif action == "delete" and len(body) > 1:
            del lines[self.draw(st.sampled_from(body))]
        else:
            index = self.draw(st.sampled_from(body or worded))
            lines[index] = self.line(part.kind) if body else WORDS.sub(next(self.words), lines[index])
        return part._replace(lines=tuple(lines))


def as_text(parts, line_end="\n"):
    lines = []
    for above, part in zip([None, *parts], parts, strict=False):
        is_one_list = above and above.lines[0].startswith("- ") and part.lines[0].startswith("- ")
        lines += [*([] if not above or is_one_list else [""]), *part.lines]
    return "".join(line + line_end for line in lines)


LINE_ENDS = st.sampled_from(["\n", "\r\n"])
