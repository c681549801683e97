"""Secrets that have no form of their own, and are known by their label: passwords, logins, keys and card numbers."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

from gitmemory.text.patterns import regex
from gitmemory.text.secrets.escapes import Span
from gitmemory.text.secrets.tokens import is_stand_in

_PASSWORDS = "passw passphrase passcode contraseña senha wachtwoord hasło пароль 密码 密碼 パスワード 비밀번호".split()
_PASSWORD = rf"(?i:passw(?:or[dt]|d)|{'|'.join(_PASSWORDS[1:])}|mot de passe|[_.](?:pass|pwd?))"
_KEY = r"(?:(?i:(?:api|access|auth|secret|private|signing)[ _-]?key|secret|token)|[A-Z]_KEY)"
_LOGIN = (
    r"(?:(?i:log-?in|sign-?in|credentials?|creds|basic[ _]auth|\bauth\b)|_AUTH|\bcurl\b[^\n]{0,200}? (?:-u|--user))"
)
_OF_WHAT = r"""(?: (?:for|of|to|on|at) [^\n:=;|"]{1,60}?| ?\([^\n()]{1,60}\))"""
_SIGN = r"[ \t]{0,20}(?::=|=>|[:=：|→—]|->)"
_IS = rf"""["'*`\]]{{0,3}}(?:{_SIGN}| is(?: now)?:?| was|(?: (?:changed|set|reset))? to)[ \t"'*`]{{0,20}}"""
_ASSIGNED = r"""["'\]]{0,2}(?:: ?\w+)?[ \t]{0,20}(?::=|=>|[:=])[ \t]{0,20}b?["'`]"""
_WORD, _LONG_WORD = r"""([^\s"'`|]{8,200})""", r"([\w+/=.~-]{20,})(?![(\[\w])"

_PLACEHOLDER = regex(r"^[$<{\[(%*~]|^0x[0-9a-fA-F]{40}$|^[A-Z_\d]+_[A-Z_\d]+$|(?i:your|xxxx)|\.\.\.|[$#]\{|\{\{|\*\*\*")
_NAME_OR_PATH = regex(
    r"[./]{0,3}[A-Za-z]?[a-z\d]{0,12}(?:[-_/.:]+(?:[A-Za-z]?[a-z\d]{1,12}|[A-Z\d]{1,6}))+/?|1[Pp]assword"
)
_EXPRESSION = regex(r"[A-Za-z_][\w.]*(?:[(\[]|->|::)|[a-z_]\w*(?:\.[A-Za-z_]\w*)+$|\w+://|[\w.+-]+@[\w-]+\.[a-z.]+$")
_DATE = regex(r"\d{4}-\d\d-\d\d")
_UUID = regex(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_SAYS_WHAT_IT_IS = regex(r"(?i)pass|secret|test|dummy|fake|sample|changeme|token")

_CARD = regex(
    r"(?<![\w.,/-])(?<!\d )(?:[2-6]\d{14,15}|[2-6]\d{3}([ -])(?:\d{4}\1\d{4}\1\d{4}|\d{6}\1\d{5}))(?!\w|[.-]\d| \d{4})"
)
_ISSUER = regex(r"3[47]\d{13}|(?:4\d|5[1-5]|2[2-7]|6[025]|35)\d{14}")
_CARD_LABEL = regex(r"(?i)card|visa|amex|cv[vc]|karte|carte|tarjeta|cartão")
_LABEL_REACH = 80  # characters
_FEWEST_DIGITS = 5  # different ones; the numbers that payment providers publish for tests have fewer


def _is_text(value: str) -> bool:
    """Whether it is a value at all, and not a stand-in for one, code that gives one, or the place where one is kept."""
    return not (_PLACEHOLDER.search(value) or is_stand_in(value) or _EXPRESSION.match(value) or _DATE.match(value))


def _is_password(value: str) -> bool:
    is_mixed = re.search(r"[\d!@#$%^&*]", value.rstrip("!")) and re.search(r"[A-Za-z]", value)
    is_chosen = len(value) >= 8 and value.isascii() and bool(is_mixed or _is_random(value))
    return is_chosen and _is_text(value) and not _NAME_OR_PATH.fullmatch(value)


def _is_strong_password(value: str) -> bool:
    """For a label that stands further off, or in code."""
    classes = sum(bool(re.search(each, value)) for each in ("[a-z]", "[A-Z]", r"\d", r"[!@#$%^&*?+]"))
    return _is_password(value) and (classes >= 3 or _is_random(value))


def _is_real_password(value: str) -> bool:
    """Tests and examples are full of passwords, and most of those say so."""
    return len(value) >= 10 and _is_strong_password(value) and not _SAYS_WHAT_IT_IS.search(value)


def _is_key(value: str) -> bool:
    is_mixed = re.search(r"\d", value) and re.search(r"[A-Za-z]", value)
    return bool(_UUID.fullmatch(value) or (is_mixed and not _NAME_OR_PATH.fullmatch(value))) and _is_text(value)


def _is_real_key(value: str) -> bool:
    return _is_key(value) and _is_random(value) and not _SAYS_WHAT_IT_IS.search(value)


def _is_url_password(value: str) -> bool:
    return not (_PLACEHOLDER.search(value) or is_stand_in(value) or value.lower() in ("password", "passwd", "secret"))


def _is_random(value: str) -> bool:
    """A name changes between small letters, capitals and digits now and then. A made-up value does so all the time."""
    kinds = [each.isupper() + 2 * each.isdigit() for each in value if each.isalnum()]
    changes = sum(one != two and (one, two) != (1, 0) for one, two in pairwise(kinds))
    return len(kinds) >= 10 and changes > len(kinds) / 4


class _Form(NamedTuple):
    kind: str
    cues: tuple[str, ...]  # in lower case; the pattern is compiled and run only on a text that has one
    pattern: str
    is_secret: Callable[[str], bool]


_PASSWORD_CUES, _KEY_CUES = (*_PASSWORDS, "_pass", ".pass", "de passe", "_pw", ".pw"), ("key", "token", "secret")
_URL_PASSWORD = r"://[^\s/:@]{0,100}:([^\s/@]{6,200})@"
_BEARER = r"""(?:\b[Bb]earer|Authorization["']?: ["']?(?:Basic|Token|token)) ([\w.~+/=-]{20,})"""
_IN_PROSE = (
    _Form("a password in a URL", ("@",), _URL_PASSWORD, _is_url_password),
    _Form("a bearer token", ("bearer ", "authorization"), _BEARER, _is_key),
    _Form("a password", _PASSWORD_CUES, _PASSWORD + _IS + _WORD, _is_password),
    _Form("a password", _PASSWORD_CUES, rf"{_PASSWORD}(?:{_OF_WHAT}{_IS}| [`\"']?){_WORD}", _is_strong_password),
    _Form(
        "a password", ("user", "login"), rf"(?i:(?:user|login)[^\n]{{1,80}}?\b(?:pass|pwd?)){_IS}{_WORD}", _is_password
    ),
    _Form(
        "a password",
        ("login", "log-in", "sign-in", "signin", "cred", "auth", "curl"),
        rf"""{_LOGIN}[^\n]{{0,60}}?(?<=[\s:="'`])[\w.@+-]{{2,80}}`?(?::| / )`?{_WORD}""",
        _is_strong_password,
    ),
    _Form("a credential", _KEY_CUES, rf"{_KEY}{_OF_WHAT}?{_IS}{_LONG_WORD}", _is_key),
    _Form(
        "a social security number",
        ("ssn", "social security"),
        r"(?i:\bssn\b|social security)[^\n\d]{0,40}((?!000|666|9)\d{3}([ -]?)(?!00)\d\d\2(?!0000)\d{4})(?![\d-])",
        lambda value: re.sub(r"\D", "", value) != "123456789",
    ),
)
_IN_CODE = (  # where only a string is a value
    _Form("a password in a URL", ("://",), _URL_PASSWORD, _is_real_password),
    _Form("a bearer token", ("bearer ", "authorization"), _BEARER, _is_real_key),
    _Form("a password", _PASSWORD_CUES, rf"""{_PASSWORD}{_ASSIGNED}{_WORD}["'`]""", _is_real_password),
    _Form("a credential", _KEY_CUES, rf"""{_KEY}{_ASSIGNED}{_LONG_WORD}["'`]""", _is_real_key),
)


def labelled_in_prose(text: str) -> Iterator[Span]:
    """Settings, logs and shell scripts count as prose, since their values need no quotes."""
    yield from _found(_IN_PROSE, text)
    yield from _cards_in(text)


def labelled_in_code(text: str) -> Iterator[Span]:
    return _found(_IN_CODE, text)


def _found(forms: tuple[_Form, ...], text: str) -> Iterator[Span]:
    lowered = text.lower()
    for form in forms:
        for cue in form.cues:
            if cue in lowered:
                yield from _matches(form, text)
                break


def _matches(form: _Form, text: str) -> Iterator[Span]:
    pattern, at = re.compile(form.pattern), 0
    while match := pattern.search(text, at):
        value = match[1].rstrip(".,;)]}。").removesuffix("**")
        if form.is_secret(value):
            yield Span(match.start(1), match.start(1) + len(value), form.kind)
            at = match.end()
        else:  # what was taken for a value may be the next label
            at = match.start(1)


def _cards_in(text: str) -> Iterator[Span]:
    """One number in ten has a right check digit, so it must also be grouped as on a card, or be called one."""
    for match in _CARD.finditer(text):
        digits = re.sub(r"\D", "", match[0])
        before = text[max(0, match.start() - _LABEL_REACH) : match.start()].rpartition("\n")[2]
        around = before + text[match.end() : match.end() + _LABEL_REACH].partition("\n")[0]
        is_real = _ISSUER.fullmatch(digits) and len({*digits}) >= _FEWEST_DIGITS and _has_check_digit(digits)
        if is_real and (match[1] or _CARD_LABEL.search(around)):
            yield Span(*match.span(), "a card number")


def _has_check_digit(digits: str) -> bool:
    """Whether the last digit checks the others, by Luhn's formula."""
    doubled = (sum(divmod(2 * int(digit), 10)) for digit in digits[-2::-2])
    return (sum(map(int, digits[::-2])) + sum(doubled)) % 10 == 0
