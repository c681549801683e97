"""Filter out the false positives of Kingfisher, the secret scanner. Many of its rules match on a label alone."""

from __future__ import annotations

from collections.abc import Callable

from gitmemory.core.text.patterns import regex
from gitmemory.core.text.secrets import lookalikes, strength
from gitmemory.core.text.secrets.commits import is_commit
from gitmemory.core.text.secrets.url_logins import find_url_passwords

IGNORED_RULES = ("generic-credential-uri", "curl-auth-user")  # labelled.py finds the real secrets of these kinds
_KEY_BODY = regex(r"[A-Za-z0-9+/]{40}")  # a stretch of Base64


def is_real_secret(rule: str, value: str, text: str, start: int) -> bool:
    """Return whether the value that a Kingfisher rule matched, at offset `start` in the text, is really a secret."""
    if rule in IGNORED_RULES or lookalikes.is_sample_or_public(value):
        return False
    if value.isdigit() and rule.endswith("-id"):
        return False  # the number of an account, such as a Discord user's, is public and opens nothing
    # A vendor's prefix, such as "ghp_", is better evidence than the name that the value is given.
    has_no_prefix = value.isalnum()
    if has_no_prefix and (lookalikes.follows_harmless_name(text, start) or is_commit(value)):
        return False
    if rule in _VALUE_CHECKS:
        return _VALUE_CHECKS[rule](value)
    return not strength.is_made_of_words(value)


def _has_key_body(value: str) -> bool:
    """Return whether a private key has more than its BEGIN line. Other scanners' source code quotes that line."""
    return bool(_KEY_BODY.search(value))


def _is_header_secret(value: str) -> bool:
    return _looks_like_secret(value) and not lookalikes.is_typed_by_hand(value)


def _is_manifest_secret(field: str) -> bool:
    """Return whether a field such as `password: BASE64` contains a secret."""
    value = field.split(":", 1)[-1]
    return _looks_like_secret(value.strip())


def _has_url_password(url: str) -> bool:
    return any(find_url_passwords(url))


def _looks_like_secret(value: str) -> bool:
    """Return whether a value is neither plain words nor something harmless, such as a placeholder."""
    value = value.strip("\"'")
    return not strength.is_made_of_words(value) and not lookalikes.is_harmless(value)


# The rules that match too broadly, each with the check that its value must pass.
_VALUE_CHECKS: dict[str, Callable[[str], bool]] = {
    "private-key": _has_key_body,
    "curl-auth-header": _is_header_secret,
    "kubernetes-secret-yaml": _is_manifest_secret,
    "mongodb-connection-string": _has_url_password,
    "hashicorp-tf-password": _looks_like_secret,
    "nuget-config-password": _looks_like_secret,
}
