"""Secrets of every form that the rule set knows, made at run time from the rules' own patterns."""

import re
import string
from functools import cache
from re import _parser

from gitmemory.core.text.secrets.rule_set import _scanner

HEX = "0f1e2d3c4b5a6978" + "8796a5b4c3d2e1f0"

_PRINTABLE = string.ascii_letters + string.digits + " _-.:/+=@\"'"
_CATEGORIES = {"DIGIT": r"\d", "SPACE": r"\s", "WORD": r"\w", "NOT_DIGIT": r"\D", "NOT_SPACE": r"\S", "NOT_WORD": r"\W"}
_POSIX_CLASSES = {"[:alnum:]": "A-Za-z0-9", "[:alpha:]": "A-Za-z", "[:xdigit:]": "0-9a-fA-F", "[:digit:]": "0-9"}
_UNBOUNDED = 24  # repeats, at most, beyond the fewest


def patterns_of_rules():
    """Return the parsed pattern of each rule that reports a secret, by the rule's id."""
    rules = _scanner().rules
    return {rule["id"]: _parsed(rules.detail(rule["id"])["pattern"]) for rule in rules.metadata() if rule["visible"]}


def _parsed(pattern):
    """Parse Rust's syntax, which allows flags in the middle."""
    flags = re.VERBOSE if re.search(r"\(\?[a-z]*x[a-z]*\)", pattern) else 0
    pattern = re.sub(r"\(\?[a-z-]+\)", "", pattern).replace(r"\z", "$")
    for name, characters in _POSIX_CLASSES.items():
        pattern = pattern.replace(name, characters)
    return _parser.parse(pattern, flags)


def text_matching(pattern, rng):
    """Return a random text that a parsed pattern matches."""
    return "".join(_part(str(kind), value, rng) for kind, value in pattern)


def _part(kind, value, rng):
    if kind == "LITERAL":
        return chr(value)
    if kind == "IN":
        return rng.choice(_members(tuple(value)))
    if kind in ("ANY", "NOT_LITERAL"):
        return rng.choice(string.ascii_letters)
    if kind == "BRANCH":
        return text_matching(rng.choice(value[1]), rng)
    if kind == "SUBPATTERN":
        return text_matching(value[-1], rng)
    if kind in ("MAX_REPEAT", "MIN_REPEAT"):
        fewest, most, inner = value
        count = rng.randint(fewest, min(most, fewest + _UNBOUNDED))
        return "".join(text_matching(inner, rng) for _ in range(count))
    assert kind == "AT", kind
    return ""


@cache
def _members(items):
    members = ""
    for kind, value in items:
        if str(kind) == "LITERAL":
            members += chr(value)
        elif str(kind) == "RANGE":
            members += "".join(map(chr, range(value[0], value[1] + 1)))
        elif str(kind) == "CATEGORY":
            members += "".join(re.findall(_CATEGORIES[str(value).removeprefix("CATEGORY_")], _PRINTABLE))
    if str(items[0][0]) == "NEGATE":
        return [character for character in _PRINTABLE if character not in members]
    return members
