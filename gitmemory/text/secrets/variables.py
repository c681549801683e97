"""The values of secret-named variables. Whatever its form, such a value is a secret wherever it turns up."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from urllib.parse import quote

from gitmemory.text.secrets.escapes import Span

_SHORTEST = 8  # characters; a shorter value would be found by chance
_PASSWORD = re.compile(r"PASSW|(?:^|_)(?:PASS|PASSPHRASE|PW)(?:_|$)|_PWD$")
_SECRET = re.compile(r"SECRET|WEBHOOK|(?:TOKEN|APIKEY|CREDENTIALS?)(?:_|$)|(?:^|_)(?:KEYS?|PAT|AUTH|COOKIE|DSN)(?:_|$)")
_ABOUT_A_SECRET = re.compile(r"_(?:FILE|PATH|DIR|SOCK|NAME|ID|USER|USERNAME|HOST|DOMAIN|TYPE|MODE|ENDPOINT|COMMAND)$")
_URL_PASSWORD = re.compile(r"://[^\s/:@]*:([^\s/]+)@")
_ASSIGNMENT = re.compile(r"""(?m)^[ \t]*(?:export )?(\w+)[ \t]*=[ \t]*(?:"([^"]*)"|'([^']*)'|(\S*))""")


def secret_values(variables: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Each value, also as an address and as JSON would spell it, with its variable's name."""
    found: dict[str, str] = {}
    for name, value in variables:
        for secret in _secrets_of(name.upper(), value.strip()):
            found |= dict.fromkeys([secret, quote(secret, safe="", errors="replace"), json.dumps(secret)[1:-1]], name)
    return found


def assignments_in(text: str) -> list[tuple[str, str]]:
    """The variables that a .env file sets."""
    return [(name, "".join(spellings)) for name, *spellings in _ASSIGNMENT.findall(text)]


def values_in(text: str, values: Mapping[str, str]) -> Iterator[Span]:
    for value, name in values.items():
        start = text.find(value)
        while start >= 0:
            yield Span(start, start + len(value), f"the value of {name}")
            start = text.find(value, start + len(value))


def _secrets_of(name: str, value: str) -> list[str]:
    secrets = _URL_PASSWORD.findall(value)
    is_password = bool(_PASSWORD.search(name))
    is_named = (is_password or _SECRET.search(name)) and not _ABOUT_A_SECRET.search(name)
    is_place = re.fullmatch(r"[~.]{0,2}/[\w./-]*", value) and not is_password
    is_address = "://" in value[:20] and not re.search("WEBHOOK|DSN", name)
    if is_named and not is_place and not is_address and (is_password or not value.isdigit()):
        secrets.append(value)
    return [each for each in secrets if len(each) >= _SHORTEST and not _is_word(each)]


def _is_word(value: str) -> bool:
    """Such as "postgres" or "core.hooksPath", which any text may hold. A phrase of several words is a password."""
    return bool(re.fullmatch(r"[A-Za-z][a-z]{0,13}|[a-z]+[_-][a-z]+|[a-z]+(?:\.[A-Za-z]+)+", value))
