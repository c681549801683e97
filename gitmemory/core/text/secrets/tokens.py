"""Tokens of a sure form, which are secrets in any file. rule_set.py knows many more."""

from __future__ import annotations

import re
from collections.abc import Iterator

from gitmemory.core.text.secrets.escapes import Span
from gitmemory.core.text.secrets.lookalikes import is_stand_in, is_typed_by_hand
from gitmemory.core.text.secrets.strength import is_made_of_words

_KEY_HEAD = r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
_KEY_GAP = r"""[\s>"',+#]{0,40}"""  # between its lines, also in a quotation, a comment or a string of code
_NOT_IN_SIGNED_LINK = r"(?<!X-Amz-Credential=)(?<![?&]AWSAccessKeyId=)"  # such a link names its key, and is for sharing
# Many vendors use this prefix, with no fixed length, and so do the samples in their manuals.
_ANY_SK_KEY = r"(?<![\w-])sk-(?=[a-z_-]{0,200}[A-Z0-9])(?:ant-|proj-|or-)?[\w-]{0,12}[A-Za-z0-9_]{16}[\w-]*"

# Each pattern has a literal cue, so that ordinary text compiles and runs none of them.
_TOKENS = (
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
    (
        "a private key",
        ("PRIVATE KEY",),
        rf"{_KEY_HEAD}(?:{_KEY_GAP}[\w-]+: \S+){{0,5}}(?:{_KEY_GAP}[A-Za-z0-9+/=]{{16,}}+)+"
        rf"(?:(?:{_KEY_GAP}[A-Za-z0-9+/=]{{1,15}}){{0,2}}{_KEY_GAP}-----END [A-Z ]{{0,40}}-----)?",
    ),
)
_BY_CUE = [(cue, kind, pattern) for kind, cues, pattern in _TOKENS for cue in cues]


def tokens_in(text: str) -> Iterator[Span]:
    for cue, kind, pattern in _BY_CUE:
        if cue in text:
            for match in re.finditer(pattern, text):
                if pattern == _ANY_SK_KEY and (is_typed_by_hand(match[0]) or is_made_of_words(match[0])):
                    continue
                if kind == "a private key" or not is_stand_in(match[0]):
                    yield Span(*match.span(match.lastindex or 0), kind)


def may_span_lines(text: str) -> bool:
    """Whether a credential here may take more than one line, as only a private key does."""
    return "PRIVATE KEY" in text
