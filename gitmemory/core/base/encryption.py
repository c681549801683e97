"""Recognising a file that git stores in a form which only a key or a download can open."""

from __future__ import annotations

_BINARY_MARKS = (b"\0GITCRYPT\0", b"age-encryption.org/")
_TEXT_MARKS = (
    b"U2FsdGVkX1",  # OpenSSL's "Salted__" in base64, as transcrypt writes it
    b"-----BEGIN PGP MESSAGE-----",
    b"-----BEGIN AGE ENCRYPTED FILE-----",
    b"version https://git-lfs",
)
_MOST_SPACES = 20  # in the header and footer of such a text. Prose that only starts like one has more.


def has_encryption_mark(data: bytes) -> bool:
    """Return whether a well-known tool wrote these bytes in place of the file's own."""
    if data.startswith(_TEXT_MARKS):
        return data.count(b" ") <= _MOST_SPACES and b"\n- " not in data
    return data.startswith(_BINARY_MARKS)


def cannot_be_text(data: bytes) -> bool:
    """Return whether these bytes are marked as encrypted, or are binary."""
    return has_encryption_mark(data) or b"\0" in data


def why_locked(path: str) -> str:
    return f"{path} is stored through a git filter such as git-crypt, and cannot be read until this clone is unlocked"
