"""Find secrets that have no fixed format, and that only a label such as "Password:" or "API key:" gives away.

A label alone is not enough: strength.py decides whether the value looks like a secret, and lookalikes.py rules out
placeholders, addresses and the like.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from gitmemory.core.text.keywords import Keywords
from gitmemory.core.text.secrets import strength
from gitmemory.core.text.secrets.escapes import Span
from gitmemory.core.text.secrets.lookalikes import follows_harmless_name, is_command_in_pipeline
from gitmemory.core.text.secrets.personal_numbers import find_card_numbers, find_social_security_numbers
from gitmemory.core.text.secrets.url_logins import find_url_passwords

# Patterns for labels.
_SYNONYMS = "passphrase passcode contraseña senha wachtwoord hasło пароль 密码 密碼 パスワード 비밀번호".split()
_PASSWORD = rf"(?i:passw(?:or[dt]|d)|{'|'.join(_SYNONYMS)}|mot de passe|[_.](?:pass|pwd?))"  # Password, DB_PASS
_USER_AND_PASS = r"(?i:(?:user|login)[^\n]{1,80}?\b(?:pass|pwd?))"  # user: clerk, pass
_LOGIN = r"(?:(?i:log-?in|sign-?in|credentials?|creds|basic[ _]auth|\bauth\b)|_AUTH)"  # Shop login
_REMOTE_LOGIN_KEYWORDS = ("ssh", "ftp", "rdp", "vnc", "vpn", "telnet", "登录", "登入", "账号", "帳號")
_REMOTE_LOGIN = rf"(?<![A-Za-z])(?i:sftp|{'|'.join(_REMOTE_LOGIN_KEYWORDS)})(?![A-Za-z])"  # SSH
_CURL_USER = r"\bcurl\b[^\n]{0,200}? (?:-u|--user)[ =]{1,5}[\"']?"  # curl -s -u
_KEY_NAME = r"(?i:(?:api|access|auth|secret|private|signing)[ _-]?key|secret|token)|[A-Z]_KEY"  # API key, SHOP_KEY
_KEY = rf"(?:{_KEY_NAME})(?i:_(?:base|value|live|prod|production|staging|\d))?"  # SECRET_KEY_BASE
_BEARER = r"""(?:\b[Bb]earer|Authorization["']?: ["']?(?:Basic|Token|token)) """  # Authorization: Basic

# Patterns for the text between a label and its value.
_PURPOSE = r"""(?: (?:for|of|to|on|at) [^\n:=;|"]{1,60}?| ?\([^\n()]{1,60}\))"""  # for the printer, (router)
_SIGN = r"[ \t]{0,20}(?::=|=>|(?<=[A-Z]):-|[:=：|→—]|->)"  # a colon, or the :- of ${TOKEN:-default}
_VERB = r" is(?: now)?:?| was|(?: (?:changed|set|reset))? to"  # is now, changed to
_IS = rf"""["'*`\]]{{0,3}}(?:{_SIGN}|{_VERB})[ \t"'*`]{{0,20}}"""  # a sign or a verb, with any quotes or emphasis
_ASSIGNMENT = r"""["'\]]{0,2}(?:: ?\w+)?[ \t]{0,20}(?::=|=>|[:=])[ \t]{0,20}b?["'`]"""  # : str = "
_ANY_WORDS = r"""[^\n]{0,60}?(?<=[\s:="'`])"""  # on the same line
_ACCOUNT_END = r"`?(?::| / )`?"  # the colon or slash between an account and its password
_ACCOUNT = rf"[\w.@+-]{{2,80}}{_ACCOUNT_END}"  # clerk:
_EMAIL_ACCOUNT = rf"[\w.+-]{{1,64}}@[\w-]{{1,63}}\.[\w.-]{{2,60}}{_ACCOUNT_END}"  # clerk@shop.example /
_PLAIN_ACCOUNT = rf"[A-Za-z][\w-]{{1,40}}{_ACCOUNT_END}"  # clerk: but not session.py:
# Only a slash counts after "ssh", where a colon starts a port or a path. "SHA256:" starts a key's fingerprint.
_REMOTE_ACCOUNT = r"(?<![\w.@-])[A-Za-z][\w.@-]{1,80}`? / `?(?!SHA256:)"  # deploy@192.0.2.7 /
_ADMIN_ACCOUNT = r"\b(?:root|[Aa]dmin(?:istrator)?)`? / `?"  # root /
_LINE_START = r"(?m:^)[-*+> \t`]{0,12}"  # with any list marker
_SAME_LINE = r"[^\n]{1,60}?"

# Patterns for values.
_VALUE = r"""(?P<value>[^\s"'`|，。；）]{8,200})"""  # up to a space or a quotation mark
_LONG_VALUE = r"(?P<value>[\w+/=.~-]{20,})(?![(\[\w])"  # not a function call or a subscript
_QUOTE = r"""["'`]"""

_PASSWORD_KEYWORDS = ("passw", *_SYNONYMS, "_pass", ".pass", "de passe", "_pw", ".pw")
_LOGIN_KEYWORDS = ("login", "log-in", "sign-in", "signin", "credential", "creds", "auth")
_ADMIN_KEYWORDS = ("root / ", "root` / ", "admin / ", "admin` / ", "administrator / ", "administrator` / ")
_KEY_KEYWORDS = ("key", "token", "secret")
_BEARER_KEYWORDS = ("bearer ", "authorization")
# Rare letters that a pattern takes for a keyword's letter when it ignores case, though `str.lower` does not.
_LETTER_VARIANTS = {"\u0130": "i", "\u0131": "i", "\u017f": "s", "\u1c82": "\u043e"}


class _Form(NamedTuple):
    """One way of writing a label followed by a secret."""

    kind: str  # what the secret is called in a report
    keywords: tuple[str, ...]  # for speed, the pattern runs only on the lines that have one of these, in any case
    pattern: str  # has a group named "value", and never matches across lines
    is_secret: Callable[[str], bool]  # judges that value


_FORMS_IN_PROSE = (
    # Authorization: Bearer VALUE
    _Form("a bearer token", _BEARER_KEYWORDS, _BEARER + _LONG_VALUE, strength.is_key),
    # Password: VALUE
    _Form("a password", _PASSWORD_KEYWORDS, _PASSWORD + _IS + _VALUE, strength.is_password),
    # Password for the printer: VALUE
    _Form("a password", _PASSWORD_KEYWORDS, _PASSWORD + _PURPOSE + _IS + _VALUE, strength.is_strong_password),
    # with the password VALUE
    _Form("a password", _PASSWORD_KEYWORDS, f"{_PASSWORD} {_QUOTE}?{_VALUE}", strength.is_strong_password),
    # user: clerk, pass: VALUE
    _Form("a password", ("user", "login"), _USER_AND_PASS + _IS + _VALUE, strength.is_password),
    # Login for the shop: clerk / VALUE
    _Form("a password", _LOGIN_KEYWORDS, f"{_LOGIN}{_PURPOSE}?{_IS}{_ACCOUNT}{_VALUE}", strength.is_strong_password),
    # Login works with clerk@shop.example / VALUE
    _Form("a password", _LOGIN_KEYWORDS, _LOGIN + _ANY_WORDS + _EMAIL_ACCOUNT + _VALUE, strength.is_strong_password),
    # Basic auth is on, with clerk:VALUE
    _Form(
        "a password", _LOGIN_KEYWORDS, _LOGIN + _ANY_WORDS + _PLAIN_ACCOUNT + _VALUE, strength.is_unmistakable_password
    ),
    # SSH to the shop: deploy / VALUE
    _Form(
        "a password",
        _REMOTE_LOGIN_KEYWORDS,
        _REMOTE_LOGIN + _SAME_LINE + _REMOTE_ACCOUNT + _VALUE,
        strength.is_unmistakable_password,
    ),
    # SSH: root / VALUE
    _Form(
        "a password", _REMOTE_LOGIN_KEYWORDS, _REMOTE_LOGIN + _IS + _ADMIN_ACCOUNT + _VALUE, strength.is_strong_password
    ),
    # - root / VALUE
    _Form("a password", _ADMIN_KEYWORDS, _LINE_START + _ADMIN_ACCOUNT + _VALUE, strength.is_unmistakable_password),
    # curl -u clerk:VALUE
    _Form("a password", ("curl",), _CURL_USER + _ACCOUNT + _VALUE, strength.is_strong_password),
    # API key for Acme: VALUE
    _Form("a credential", _KEY_KEYWORDS, f"{_KEY}{_PURPOSE}?{_IS}{_LONG_VALUE}", strength.is_key),
)
_FORMS_IN_CODE = (
    # "Bearer VALUE"
    _Form("a bearer token", _BEARER_KEYWORDS, _BEARER + _LONG_VALUE, strength.is_key_in_code),
    # password = "VALUE"
    _Form("a password", _PASSWORD_KEYWORDS, _PASSWORD + _ASSIGNMENT + _VALUE + _QUOTE, strength.is_password_in_code),
    # apiKey: "VALUE"
    _Form("a credential", _KEY_KEYWORDS, _KEY + _ASSIGNMENT + _LONG_VALUE + _QUOTE, strength.is_key_in_code),
)
_KEYWORDS_IN_PROSE = Keywords(keyword for form in _FORMS_IN_PROSE for keyword in form.keywords)
_KEYWORDS_IN_CODE = Keywords(keyword for form in _FORMS_IN_CODE for keyword in form.keywords)


def find_labelled_in_prose(text: str) -> Iterator[Span]:
    """Yield the labelled secrets in prose, settings, logs or shell scripts, where a value needs no quotes."""
    yield from find_url_passwords(text)
    yield from _find_forms(_FORMS_IN_PROSE, _KEYWORDS_IN_PROSE, text)
    yield from find_social_security_numbers(text)
    yield from find_card_numbers(text)


def find_labelled_in_code(text: str) -> Iterator[Span]:
    """Yield the labelled secrets in source code, where only a string literal counts as a value."""
    for span in find_url_passwords(text):
        if strength.is_password_in_code(text[span.start : span.end]):
            yield span
    yield from _find_forms(_FORMS_IN_CODE, _KEYWORDS_IN_CODE, text)


def _find_forms(forms: tuple[_Form, ...], all_keywords: Keywords, text: str) -> Iterator[Span]:
    for (line_start, line_end), keywords in all_keywords.find_by_line(_lower_case(text)).items():
        for form in forms:
            if not keywords.isdisjoint(form.keywords):
                yield from _find_form(form, text, line_start, line_end)


def _lower_case(text: str) -> str:
    """Return the text in lower case, with every character at the same offset."""
    if not text.isascii():
        for variant, letter in _LETTER_VARIANTS.items():
            text = text.replace(variant, letter)
    return text.lower()


def _find_form(form: _Form, text: str, line_start: int, line_end: int) -> Iterator[Span]:
    pattern = re.compile(form.pattern)
    position = line_start
    while match := pattern.search(text, position, line_end):
        start = match.start("value")
        value = _strip_punctuation(match["value"])
        if form.is_secret(value) and not _is_truncated_key(form, match) and not _is_harmless_at(text, start):
            yield Span(start, start + len(value), form.kind)
            position = match.end()
        else:
            position = start  # the rejected value may itself be the next label


def _is_harmless_at(text: str, start: int) -> bool:
    """Return whether the text before a value shows that it is no secret."""
    return follows_harmless_name(text, start) or is_command_in_pipeline(text, start)


def _strip_punctuation(value: str) -> str:
    """Remove what follows a value but is not part of it: a Markdown link target, punctuation or a closing `**`."""
    before_link_target = value.partition("](")[0]
    return before_link_target.rstrip(".,;:)]}").removesuffix("**")


def _is_truncated_key(form: _Form, match: re.Match[str]) -> bool:
    """Return whether only the start of a key is shown, followed by "..."."""
    return form.kind != "a password" and match["value"].endswith("...")
