"""Which findings of the large rule set count. Many of its rules go by a label alone, so we judge their values."""

from __future__ import annotations

from collections.abc import Callable

from gitmemory.core.text.patterns import regex
from gitmemory.core.text.secrets import lookalikes, strength
from gitmemory.core.text.secrets.commits import is_commit
from gitmemory.core.text.secrets.url_logins import url_passwords_in

_LEFT_TO_LABELS = ("generic-credential-uri", "curl-auth-user")  # labelled.py finds the real ones
_KEY_BODY = regex(r"[A-Za-z0-9+/]{40}")


def is_real_finding(rule: str, value: str, text: str, start: int) -> bool:
    """Return whether the value that a rule found at `start` in the text is a secret."""
    if rule in _LEFT_TO_LABELS or lookalikes.is_stand_in(value):
        return False
    has_no_prefix = value.isalnum()  # a vendor's prefix says more than any name
    if has_no_prefix and (lookalikes.is_named_as_no_secret(text, start) or is_commit(value)):
        return False
    if rule in _GENERIC_RULES:
        return _GENERIC_RULES[rule](value)
    return not strength.is_made_of_words(value)


def _has_key_body(value: str) -> bool:
    """Return whether there is more than the line that opens a private key, which other scanners' code quotes."""
    return bool(_KEY_BODY.search(value))


def _is_header_secret(value: str) -> bool:
    return _is_chosen(value) and not lookalikes.is_typed_by_hand(value)


def _is_manifest_secret(field: str) -> bool:
    """Return whether a field such as `password: BASE64` holds a secret."""
    return _is_chosen(field.split(":", 1)[-1].strip())


def _has_url_password(address: str) -> bool:
    return any(url_passwords_in(address))


def _is_chosen(value: str) -> bool:
    """Return whether a value is neither plain words nor anything else that we recognise."""
    value = value.strip("\"'")
    return not strength.is_made_of_words(value) and not lookalikes.is_something_else(value)


_GENERIC_RULES: dict[str, Callable[[str], bool]] = {
    "private-key": _has_key_body,
    "curl-auth-header": _is_header_secret,
    "kubernetes-secret-yaml": _is_manifest_secret,
    "mongodb-connection-string": _has_url_password,
    "hashicorp-tf-password": _is_chosen,
    "nuget-config-password": _is_chosen,
}
