"""Find passwords in URLs, such as postgres://app:PASSWORD@db/shop."""

from __future__ import annotations

from collections.abc import Iterator
from urllib.parse import unquote

from gitmemory.core.text.patterns import regex
from gitmemory.core.text.secrets.escapes import Span
from gitmemory.core.text.secrets.lookalikes import (
    is_address,
    is_default_password,
    is_placeholder,
    is_regular_expression,
)

_URL_LOGIN = regex(r"""://(?P<user>[^\s/:@"]{0,100}):(?P<password>[^\s/@"]{6,200})@(?P<host>[\w.-]*)""")
_LOCAL_HOST = regex(
    r"[\w-]*"  # localhost, or a container's name
    r"|127\.0\.0\.1|0\.0\.0\.0|host\.docker\.internal"
    r"|(?:[\w-]+\.)*example\.(?:com|org|net)"  # reserved for manuals
)
_PLAIN_WORDS = regex(r"[a-z]{1,14}(?:[_-][a-z]{1,14}){0,2}(?:123)?")  # shop_dev


def find_url_passwords(text: str) -> Iterator[Span]:
    """Yield the passwords in URLs. Skip placeholders, and the default logins of local services."""
    if "://" not in text:
        return
    for match in _URL_LOGIN.finditer(text):
        if _is_real_login(match["user"], match["password"], match["host"]):
            yield Span(match.start("password"), match.end("password"), "a password in a URL")


def is_default_login(user: str, password: str, host: str) -> bool:
    """Return whether the password is a well-known default, or is a trivial password for a local service."""
    if is_default_password(unquote(password)):
        return True
    if not _LOCAL_HOST.fullmatch(host):
        return False
    return password == user or bool(_PLAIN_WORDS.fullmatch(password))


def _is_real_login(user: str, password: str, host: str) -> bool:
    if is_placeholder(password) or is_address(password) or is_regular_expression(password):
        return False
    return not is_default_login(user, password, host)
