"""Recognise files that git stores encrypted, or as a pointer to a download (Git LFS)."""

from __future__ import annotations

_BINARY_HEADERS = (b"\0GITCRYPT\0", b"age-encryption.org/")
_TEXT_HEADERS = (
    b"U2FsdGVkX1",  # OpenSSL's "Salted__" in base64, as transcrypt writes it
    b"-----BEGIN PGP MESSAGE-----",
    b"-----BEGIN AGE ENCRYPTED FILE-----",
    b"version https://git-lfs",
)
# Encrypted text has spaces only in its header and footer. Prose that merely starts with such a header has more.
_MAX_SPACES = 20


def has_encryption_header(data: bytes) -> bool:
    """Return whether these bytes are the output of a well-known encryption tool, or a Git LFS pointer."""
    if data.startswith(_TEXT_HEADERS):
        has_list_item = b"\n- " in data
        return data.count(b" ") <= _MAX_SPACES and not has_list_item
    return data.startswith(_BINARY_HEADERS)


def is_encrypted_or_binary(data: bytes) -> bool:
    return has_encryption_header(data) or b"\0" in data


def describe_locked_file(path: str) -> str:
    """Return the error message for a file that this clone cannot decrypt."""
    return f"{path} is stored through a git filter such as git-crypt, and cannot be read until this clone is unlocked"
