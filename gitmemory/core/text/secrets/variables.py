"""Treat the values of variables such as API_TOKEN or DB_PASSWORD as secrets, in any format and wherever they appear."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Mapping
from urllib.parse import quote

from gitmemory.core.text.patterns import regex
from gitmemory.core.text.secrets import lookalikes
from gitmemory.core.text.secrets.commits import is_commit
from gitmemory.core.text.secrets.escapes import Span
from gitmemory.core.text.secrets.url_logins import is_default_login

_MIN_SECRET_LENGTH = 8  # a shorter value would appear in texts by chance
_MAX_SCHEME_CHARS = 20  # including the "://"

# Patterns for the names of variables.
_PASSWORD_NAME = regex(r"PASSW|(?:^|_)(?:PASS|PASSPHRASE|PW)(?:_|$)|_PWD$")  # DB_PASSWORD, MYSQL_PWD
# API_TOKEN, STRIPE_KEY
_SECRET_NAME = regex(r"SECRET|WEBHOOK|(?:TOKEN|APIKEY|CREDENTIALS?)(?:_|$)|(?:^|_)(?:KEYS?|PAT|AUTH|COOKIE|DSN)(?:_|$)")
# TOKEN_FILE, AUTH_USER. The value is a detail about a secret, and not the secret itself.
_METADATA_NAME = regex(
    r"_(?:FILE|PATH|DIR|SOCK|NAME|ID|USER|USERNAME|EMAIL|HOST|PORT|DOMAIN|TYPE|MODE|METHOD|PROVIDER|ENDPOINT|COMMAND)$"
)
_SECRET_URL_NAME = regex(r"WEBHOOK|DSN")  # SLACK_WEBHOOK, SENTRY_DSN

# Patterns for their values.
_LOCAL_URL = regex(r"[\w+]+://(?:[^/]*@)?(?:[\w-]+|127\.0\.0\.1)(?::\d+)?(?:/[a-z_/-]*)?$")  # http://db/app
_URL_LOGIN = regex(r"://([^\s/:@]*):([^\s/]+)@([\w.-]*)")  # the user, the password and the host
_PATH = regex(r"[~.]{0,2}/[\w./-]*")  # ~/.ssh/config
_ORDINARY_WORD = regex(r"[A-Za-z][a-z]{0,13}|[a-z]+[_-][a-z]+|[a-z]+(?:\.[A-Za-z]+)+")  # postgres, core.hooksPath
_VARIABLE_REFERENCE = regex(r"\$\{\w+\}|\$[A-Z_]+")  # ${DB_PASSWORD}

# A line of a .env file: NAME=value, NAME='value' or export NAME="value"
_ASSIGNMENT = regex(r"""(?m)^[ \t]*(?:export )?(\w+)[ \t]*=[ \t]*(?:"([^"]*)"|'([^']*)'|(\S*))""")


def secret_values(variables: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Map each secret among these (name, value) pairs to its variable's name.

    Each secret appears in three spellings: as it is, escaped for a URL, and escaped for JSON.
    """
    names_by_secret: dict[str, str] = {}
    for name, value in variables:
        for secret in _secrets_in_variable(name.upper(), value.strip()):
            url_escaped = quote(secret, safe="", errors="replace")
            json_escaped = json.dumps(secret)[1:-1]  # without the surrounding quotes
            for spelling in (secret, url_escaped, json_escaped):
                names_by_secret[spelling] = name
    return names_by_secret


def parse_env_assignments(text: str) -> list[tuple[str, str]]:
    """Return the name and value of each variable that a .env file sets."""
    return [
        (name, double_quoted or single_quoted or unquoted)
        for name, double_quoted, single_quoted, unquoted in _ASSIGNMENT.findall(text)
    ]


def find_values(text: str, names_by_secret: Mapping[str, str]) -> Iterator[Span]:
    """Yield every place where one of the given secrets appears in the text."""
    for secret, name in names_by_secret.items():
        start = text.find(secret)
        while start >= 0:
            end = start + len(secret)
            yield Span(start, end, f"the value of {name}")
            start = text.find(secret, end)


def _secrets_in_variable(name: str, value: str) -> list[str]:
    """Return the passwords in any URLs in the value, and the whole value if that is a secret."""
    secrets = []
    for user, password, host in _URL_LOGIN.findall(value):
        if not is_default_login(user, password, host):
            secrets.append(password)
    if _is_secret(name, value):
        secrets.append(value)
    return [secret for secret in secrets if len(secret) >= _MIN_SECRET_LENGTH and not _is_common_text(secret)]


def _is_secret(name: str, value: str) -> bool:
    if not (_PASSWORD_NAME.search(name) or _SECRET_NAME.search(name)):
        return False
    if _METADATA_NAME.search(name) or lookalikes.is_harmless_name(name):
        return False
    if "://" in value[:_MAX_SCHEME_CHARS]:
        return bool(_SECRET_URL_NAME.search(name)) and not _LOCAL_URL.match(value)
    if _PASSWORD_NAME.search(name):
        return True  # a password may look like anything
    return not (value.isdigit() or _PATH.fullmatch(value) or lookalikes.is_address(value) or is_commit(value))


def _is_common_text(value: str) -> bool:
    """Return whether the value could appear in any text. A single word could, but a phrase counts as a password."""
    if _ORDINARY_WORD.fullmatch(value) or _VARIABLE_REFERENCE.fullmatch(value):
        return True
    return lookalikes.is_default_password(value) or lookalikes.is_sample_or_public(value)
