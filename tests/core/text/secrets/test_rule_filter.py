"""The filter of a rule passes every text in which Kingfisher finds that rule."""

import base64
import random

import pytest
from made_up_secrets import patterns_of_rules, text_matching

from gitmemory.core.text.secrets.rule_filter import build_filter, may_match
from gitmemory.core.text.secrets.rule_set import _iter_reported_patterns, _scanner


def disguises(text, rng):
    """Yield the text as it is, damaged, and encoded in several ways."""
    data = text.encode()
    position = rng.randrange(len(data))
    yield from (data, data.swapcase(), text.encode("utf-16-le"), text.encode("utf-16"))
    for inserted in ("\n", " ", "é", "\u212a", "%41"):
        yield data[:position] + inserted.encode() + data[position + 1 :]
    for encode in (base64.b64encode, base64.urlsafe_b64encode):
        encoded = encode(b"?? " * rng.randrange(3) + data)
        yield from (encoded, b"a/" + encoded, b"x=" + encoded.rstrip(b"="), encode(encoded))


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2))
def test_a_filter_passes_all_that_its_rule_finds(seed):
    rng = random.Random(seed)
    scanner = _scanner()
    filters = {rule: build_filter(scanner.rules.detail(rule)["detection_regex"]) for rule in patterns_of_rules()}

    rules_that_fired = set()
    for pattern in patterns_of_rules().values():
        for data in disguises(text_matching(pattern, rng), rng):
            for finding in scanner.scan(data):
                if finding.visible:
                    assert may_match([filters[finding.rule_id]], data), finding.rule_id
                    rules_that_fired.add(finding.rule_id)
    assert len(rules_that_fired) > 350


def test_text_that_no_rule_matches_is_ruled_out():
    filters = [build_filter(pattern) for pattern in _iter_reported_patterns(_scanner().rules)]
    assert not may_match(filters, b"Paid GitHub with pi_3MtwBwLkdIwHu7ix28a3tqPa, see docs/billing/the-new-api-key.md")


@pytest.mark.parametrize(
    ("pattern", "text"),
    [
        (r"\bab(?i)cd\z", "abCD"),
        (r"(?i:k)[^a-z]", "kA"),
        (r"(?s)a.b", "a\nb"),
        (r"(?x) a b  # comment", "ab"),
        (r"(?:longer)?ab|c*", ""),
        (r"[a-c[x-z]]", "y"),
        (r"[[:upper:]]k", "Ak"),
        (r"\pLk", "ak"),
        (r"\<k", "k"),
        (r"\b{start}k", "k"),
        (r"\x{6b}", "k"),
        (r"a++a", "aa"),
        (r"(?u)\w", "é"),
    ],
)
def test_syntax_that_python_reads_differently_hides_no_match(pattern, text):
    assert may_match([build_filter(pattern)], text.encode())
