"""Secrets that have no form of their own, and are known by their label: passwords, logins and keys.

A label alone makes no secret. strength.py says whether the value looks like one, and lookalikes.py what else it may be.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from gitmemory.core.text.secrets import strength
from gitmemory.core.text.secrets.escapes import Span
from gitmemory.core.text.secrets.lookalikes import is_named_as_no_secret
from gitmemory.core.text.secrets.personal_numbers import cards_in, social_security_numbers_in
from gitmemory.core.text.secrets.url_logins import url_passwords_in

# Labels.
_TRANSLATIONS = "passphrase passcode contraseña senha wachtwoord hasło пароль 密码 密碼 パスワード 비밀번호".split()
_PASSWORD = rf"(?i:passw(?:or[dt]|d)|{'|'.join(_TRANSLATIONS)}|mot de passe|[_.](?:pass|pwd?))"  # Password, DB_PASS
_USER_AND_PASS = r"(?i:(?:user|login)[^\n]{1,80}?\b(?:pass|pwd?))"  # user: clerk, pass
_LOGIN = r"(?:(?i:log-?in|sign-?in|credentials?|creds|basic[ _]auth|\bauth\b)|_AUTH)"  # Shop login
_CURL_USER = r"\bcurl\b[^\n]{0,200}? (?:-u|--user)[ =]{1,5}[\"']?"  # curl -s -u
_KEY_NAME = r"(?i:(?:api|access|auth|secret|private|signing)[ _-]?key|secret|token)|[A-Z]_KEY"  # API key, SHOP_KEY
_KEY = rf"(?:{_KEY_NAME})(?i:_(?:base|value|live|prod|production|staging|\d))?"  # SECRET_KEY_BASE
_BEARER = r"""(?:\b[Bb]earer|Authorization["']?: ["']?(?:Basic|Token|token)) """  # Authorization: Basic

# What stands between a label and its value.
_OF_WHAT = r"""(?: (?:for|of|to|on|at) [^\n:=;|"]{1,60}?| ?\([^\n()]{1,60}\))"""  # for the printer, (router)
_SIGN = r"[ \t]{0,20}(?::=|=>|(?<=[A-Z]):-|[:=：|→—]|->)"  # a colon, or the :- of ${TOKEN:-default}
_VERB = r" is(?: now)?:?| was|(?: (?:changed|set|reset))? to"  # is now, changed to
_IS = rf"""["'*`\]]{{0,3}}(?:{_SIGN}|{_VERB})[ \t"'*`]{{0,20}}"""  # either, among quotes or Markdown's marks
_ASSIGNED = r"""["'\]]{0,2}(?:: ?\w+)?[ \t]{0,20}(?::=|=>|[:=])[ \t]{0,20}b?["'`]"""  # : str = "
_LATER_ON = r"""[^\n]{0,60}?(?<=[\s:="'`])"""  # any words on the same line
_THEN = r"`?(?::| / )`?"  # between an account and its password
_ACCOUNT = rf"[\w.@+-]{{2,80}}{_THEN}"  # clerk:
_MAIL_ACCOUNT = rf"[\w.+-]{{1,64}}@[\w-]{{1,63}}\.[\w.-]{{2,60}}{_THEN}"  # clerk@shop.example /
_PLAIN_ACCOUNT = rf"[A-Za-z][\w-]{{1,40}}{_THEN}"  # clerk: but not session.py:

# Values.
_WORD = r"""(?P<value>[^\s"'`|，。；）]{8,200})"""
_LONG_WORD = r"(?P<value>[\w+/=.~-]{20,})(?![(\[\w])"
_QUOTE = r"""["'`]"""

# A pattern is compiled and run only on a text that has one of its cues, in lower case.
_PASSWORD_CUES = ("passw", *_TRANSLATIONS, "_pass", ".pass", "de passe", "_pw", ".pw")
_LOGIN_CUES = ("login", "log-in", "sign-in", "signin", "cred", "auth")
_KEY_CUES = ("key", "token", "secret")
_BEARER_CUES = ("bearer ", "authorization")


class _Form(NamedTuple):
    kind: str
    cues: tuple[str, ...]
    pattern: str
    is_secret: Callable[[str], bool]


_IN_PROSE = (
    # Authorization: Bearer VALUE
    _Form("a bearer token", _BEARER_CUES, _BEARER + _LONG_WORD, strength.is_key),
    # Password: VALUE
    _Form("a password", _PASSWORD_CUES, _PASSWORD + _IS + _WORD, strength.is_password),
    # Password for the printer: VALUE
    _Form("a password", _PASSWORD_CUES, _PASSWORD + _OF_WHAT + _IS + _WORD, strength.is_strong_password),
    # with the password VALUE
    _Form("a password", _PASSWORD_CUES, f"{_PASSWORD} {_QUOTE}?{_WORD}", strength.is_strong_password),
    # user: clerk, pass: VALUE
    _Form("a password", ("user", "login"), _USER_AND_PASS + _IS + _WORD, strength.is_password),
    # Login for the shop: clerk / VALUE
    _Form("a password", _LOGIN_CUES, f"{_LOGIN}{_OF_WHAT}?{_IS}{_ACCOUNT}{_WORD}", strength.is_strong_password),
    # Login works with clerk@shop.example / VALUE
    _Form("a password", _LOGIN_CUES, _LOGIN + _LATER_ON + _MAIL_ACCOUNT + _WORD, strength.is_strong_password),
    # Basic auth is on, with clerk:VALUE
    _Form("a password", _LOGIN_CUES, _LOGIN + _LATER_ON + _PLAIN_ACCOUNT + _WORD, strength.is_unmistakable_password),
    # curl -u clerk:VALUE
    _Form("a password", ("curl",), _CURL_USER + _ACCOUNT + _WORD, strength.is_strong_password),
    # API key for Acme: VALUE
    _Form("a credential", _KEY_CUES, f"{_KEY}{_OF_WHAT}?{_IS}{_LONG_WORD}", strength.is_key),
)
_IN_CODE = (
    # "Bearer VALUE"
    _Form("a bearer token", _BEARER_CUES, _BEARER + _LONG_WORD, strength.is_key_in_code),
    # password = "VALUE"
    _Form("a password", _PASSWORD_CUES, _PASSWORD + _ASSIGNED + _WORD + _QUOTE, strength.is_password_in_code),
    # apiKey: "VALUE"
    _Form("a credential", _KEY_CUES, _KEY + _ASSIGNED + _LONG_WORD + _QUOTE, strength.is_key_in_code),
)


def labelled_in_prose(text: str) -> Iterator[Span]:
    """Yield the labelled secrets in prose. Settings, logs and shell scripts count, as their values need no quotes."""
    yield from url_passwords_in(text)
    yield from _secrets_of_forms(_IN_PROSE, text)
    yield from social_security_numbers_in(text)
    yield from cards_in(text)


def labelled_in_code(text: str) -> Iterator[Span]:
    """Yield the labelled secrets in source code, where only a string is a value."""
    for span in url_passwords_in(text):
        if strength.is_password_in_code(text[span.start : span.end]):
            yield span
    yield from _secrets_of_forms(_IN_CODE, text)


def _secrets_of_forms(forms: tuple[_Form, ...], text: str) -> Iterator[Span]:
    lowered = text.lower()
    for form in forms:
        for cue in form.cues:
            if cue in lowered:
                yield from _secrets_of_form(form, text)
                break


def _secrets_of_form(form: _Form, text: str) -> Iterator[Span]:
    pattern = re.compile(form.pattern)
    position = 0
    while match := pattern.search(text, position):
        start = match.start("value")
        value = _without_punctuation(match["value"])
        if form.is_secret(value) and not _is_cut_short(form, match) and not is_named_as_no_secret(text, start):
            yield Span(start, start + len(value), form.kind)
            position = match.end()
        else:
            position = start  # what was taken for a value may be the next label


def _without_punctuation(value: str) -> str:
    """Return the value without the end of its sentence, or of Markdown's bold type or link."""
    return value.partition("](")[0].rstrip(".,;:)]}").removesuffix("**")


def _is_cut_short(form: _Form, match: re.Match[str]) -> bool:
    """Return whether only the start of a key is shown, as in eyJhbGciOiJIUzI1NiIs..."""
    return form.kind != "a password" and match["value"].endswith("...")
