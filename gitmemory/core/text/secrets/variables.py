"""The values of secret-named variables. Whatever its form, such a value is a secret wherever it turns up."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Mapping
from urllib.parse import quote

from gitmemory.core.text.patterns import regex
from gitmemory.core.text.secrets import lookalikes
from gitmemory.core.text.secrets.commits import is_commit
from gitmemory.core.text.secrets.escapes import Span
from gitmemory.core.text.secrets.url_logins import is_stock_login

_SHORTEST = 8  # characters; a shorter value would be found by chance
_PASSWORD = regex(r"PASSW|(?:^|_)(?:PASS|PASSPHRASE|PW)(?:_|$)|_PWD$")
_SECRET = regex(r"SECRET|WEBHOOK|(?:TOKEN|APIKEY|CREDENTIALS?)(?:_|$)|(?:^|_)(?:KEYS?|PAT|AUTH|COOKIE|DSN)(?:_|$)")
_ABOUT_A_SECRET = regex(
    r"_(?:FILE|PATH|DIR|SOCK|NAME|ID|USER|USERNAME|EMAIL|HOST|PORT|DOMAIN|TYPE|MODE|METHOD|PROVIDER|ENDPOINT|COMMAND)$"
)
_SECRET_ADDRESS = regex(r"WEBHOOK|DSN")
_LOCAL_ADDRESS = regex(r"[\w+]+://(?:[^/]*@)?(?:[\w-]+|127\.0\.0\.1)(?::\d+)?(?:/[a-z_/-]*)?$")  # http://db/app
_URL_LOGIN = regex(r"://([^\s/:@]*):([^\s/]+)@([\w.-]*)")  # the user, the password and the host
_PATH = regex(r"[~.]{0,2}/[\w./-]*")
_WORD = regex(r"[A-Za-z][a-z]{0,13}|[a-z]+[_-][a-z]+|[a-z]+(?:\.[A-Za-z]+)+")  # postgres, core.hooksPath
_REFERENCE = regex(r"\$\{\w+\}|\$[A-Z_]+")  # ${DB_PASSWORD}
_ASSIGNMENT = regex(r"""(?m)^[ \t]*(?:export )?(\w+)[ \t]*=[ \t]*(?:"([^"]*)"|'([^']*)'|(\S*))""")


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
    """Return the passwords in a variable's addresses, and its whole value if that is a secret."""
    secrets = []
    for user, password, host in _URL_LOGIN.findall(value):
        if not is_stock_login(user, password, host):
            secrets.append(password)
    if _is_secret(name, value):
        secrets.append(value)
    return [secret for secret in secrets if len(secret) >= _SHORTEST and not _is_common_text(secret)]


def _is_secret(name: str, value: str) -> bool:
    if not (_PASSWORD.search(name) or _SECRET.search(name)):
        return False
    if _ABOUT_A_SECRET.search(name) or lookalikes.names_no_secret(name):
        return False
    if "://" in value[:20]:
        return bool(_SECRET_ADDRESS.search(name)) and not _LOCAL_ADDRESS.match(value)
    if _PASSWORD.search(name):
        return True  # a password may look like anything
    return not (value.isdigit() or _PATH.fullmatch(value) or lookalikes.is_address(value) or is_commit(value))


def _is_common_text(value: str) -> bool:
    """Return whether any text may hold this value. A phrase of several words is a password."""
    if _WORD.fullmatch(value) or _REFERENCE.fullmatch(value):
        return True
    return lookalikes.is_stock_password(value) or lookalikes.is_stand_in(value)
