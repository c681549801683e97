"""Find the most common tokens that have a fixed format. They are secrets in any file, with or without a label.

Kingfisher (rule_set.py) knows many more formats, but is slow to load.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from gitmemory.core.text.keywords import Keywords, LineSpan
from gitmemory.core.text.secrets.escapes import Span
from gitmemory.core.text.secrets.lookalikes import is_sample_or_public, is_typed_by_hand
from gitmemory.core.text.secrets.strength import is_made_of_words

_KEY_BEGIN_LINE = r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
_KEY_LINE_BREAK = r"""[\s>"',+#]{0,40}"""  # also allows for a key in a quotation, a comment or a string literal
_KEY_HEADERS = rf"(?:{_KEY_LINE_BREAK}[\w-]+: \S+){{0,5}}"  # Proc-Type: 4,ENCRYPTED
_KEY_FULL_LINES = rf"(?:{_KEY_LINE_BREAK}[A-Za-z0-9+/=]{{16,}}+)+"
_KEY_SHORT_LINES = rf"(?:{_KEY_LINE_BREAK}[A-Za-z0-9+/=]{{1,15}}){{0,2}}"
_KEY_END_LINE = rf"{_KEY_LINE_BREAK}-----END [A-Z ]{{0,40}}-----"
_PRIVATE_KEY = f"{_KEY_BEGIN_LINE}{_KEY_HEADERS}{_KEY_FULL_LINES}(?:{_KEY_SHORT_LINES}{_KEY_END_LINE})?"

# A signed AWS link contains the id of its key, and is meant to be shared.
_NOT_IN_SIGNED_LINK = r"(?<!X-Amz-Credential=)(?<![?&]AWSAccessKeyId=)"
# Many vendors' keys start with "sk-" and have no fixed length. So do the samples in their manuals.
_ANY_SK_KEY = r"(?<![\w-])sk-(?=[a-z_-]{0,200}[A-Z0-9])(?:ant-|proj-|or-)?[\w-]{0,12}[A-Za-z0-9_]{16}[\w-]*"

# Each row has a description, keywords and a pattern. For speed, a pattern is compiled and run only on the lines that
# contain one of its keywords. If the pattern has a group, only that group is the secret.
_TOKEN_FORMATS = (
    ("an AWS access key", ("AKIA", "ASIA"), _NOT_IN_SIGNED_LINK + r"\b(?:AKIA|ASIA)[A-Z0-9]{16}\b"),
    ("a GitHub token", ("ghp_", "gho_", "ghu_", "ghs_", "ghr_"), r"(?<![^\W_])gh[pousr]_[A-Za-z0-9]{30,}"),
    ("a GitHub token", ("github_pat_",), r"\bgithub_pat_\w{30,}"),
    ("a GitLab token", ("glpat-",), r"\bglpat-[\w-]{20,}"),
    ("an API key", ("sk-",), _ANY_SK_KEY),
    ("an API key", ("sk-ant-", "sk-proj-"), r"(?<![\w-])sk-(?:ant|proj)-[\w-]{24,}"),
    ("an API key", ("gsk_", "xai-", "pplx-", "r8_"), r"\b(?:gsk_|xai-|pplx-|r8_)[A-Za-z0-9]{32,}"),
    ("a Stripe key", ("k_live_", "k_test_", "whsec_"), r"\b(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}"),
    ("a Shopify token", ("shp",), r"\bshp(?:at|ca|pa|ss)_[0-9a-fA-F]{32}"),
    ("a Slack token", ("xox",), r"\bxox[abeprs]-(?=[A-Za-z-]{0,40}\d)[A-Za-z0-9-]{10,}"),
    ("a webhook address", ("hooks.slack.com",), r"hooks\.slack\.com/services/(T\w+/B\w+/\w{16,})"),
    ("a webhook address", ("/api/webhooks/",), r"discord(?:app)?\.com/api/webhooks/(\d+/[\w-]{30,})"),
    ("a Google API key", ("AIza",), r"\bAIza[\w-]{35}"),
    ("a Google client secret", ("GOCSPX-",), r"\bGOCSPX-[\w-]{24,}"),
    ("an access token", ("hf_", "npm_"), r"\b(?:hf|npm)_[A-Za-z0-9]{30,}"),
    ("a PyPI token", ("pypi-AgE",), r"\bpypi-AgE[\w-]{40,}"),
    ("a SendGrid key", ("SG.",), r"\bSG\.[\w-]{20,30}\.[\w-]{30,}"),
    ("a Telegram bot token", (":AA",), r"(?<!\d)\d{8,10}:AA[\w-]{30,}"),
    ("a signed web token", (".eyJ",), r"(?<![\w-])eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{10,}"),
)
_KEYWORDS = Keywords(keyword for _kind, keywords, _pattern in _TOKEN_FORMATS for keyword in keywords)


def find_tokens(text: str) -> Iterator[Span]:
    for line, keywords_in_line in _KEYWORDS.find_by_line(text).items():
        for kind, keywords, pattern in _TOKEN_FORMATS:
            if not keywords_in_line.isdisjoint(keywords):
                yield from _find_format(kind, pattern, text, line)

    if may_have_private_key(text):
        for match in re.finditer(_PRIVATE_KEY, text):
            yield Span(match.start(), match.end(), "a private key")


def _find_format(kind: str, pattern: str, text: str, line: LineSpan) -> Iterator[Span]:
    for match in re.compile(pattern).finditer(text, *line):
        token = match[0]
        if pattern == _ANY_SK_KEY and (is_typed_by_hand(token) or is_made_of_words(token)):
            continue
        if is_sample_or_public(token):
            continue
        start, end = match.span(match.lastindex or 0)
        yield Span(start, end, kind)


def may_have_private_key(text: str) -> bool:
    """Return whether the text may be part of a private key, which spans several lines."""
    return "PRIVATE KEY" in text
