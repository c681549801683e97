"""Markdown from the memory, as the report displays it."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import AWS_KEY

from gitmemory.agent.report.markup import parse_change, parse_markdown, to_html
from gitmemory.core.markdown.document import Document


@pytest.mark.parametrize(
    ("markdown", "html"),
    [
        ("Run `` echo `date` `` daily", "Run <code>echo `date`</code> daily"),
        ("**src/app/**: code", "<strong>src/app/</strong>: code"),
        (
            '"Run `make…", "**Use…", "**Do** `x`"',
            "&#34;Run `make…&#34;, &#34;**Use…&#34;, &#34;<strong>Do</strong> <code>x</code>&#34;",
        ),
        ("A lone ` stays", "A lone ` stays"),
        ("**Never run `rm`**: it hurts", "<strong>Never run </strong><code>rm</code>: it hurts"),
        ("`**a**` __init__.py src/**/a/** 2**3**4", "<code>**a**</code> __init__.py src/**/a/** 2**3**4"),
        ("[Deploys](javascript:x) [x] a[0](b)", "Deploys<small> (javascript:x)</small> [x] a[0](b)"),
        ("<b>`<i>`", "&lt;b&gt;<code>&lt;i&gt;</code>"),
        ("A\n  wrapped\n  - b\n    - c", "A wrapped<ul><li>b</li></ul><ul><ul><li>c</li></ul></ul>"),
        ("A\n  1. b", "A<ul><div>1. b</div></ul>"),
        ("A\n  ```sh\n  if `x`:\n      - y\n  ```\n  B", "A<div><pre>if `x`:\n    - y</pre></div><div>B</div>"),
    ],
)
def test_markdown(markdown, html):
    assert to_html(parse_markdown(markdown)) == html


def test_a_code_block_in_an_entrys_text_is_a_code_block_again():
    (entry,) = Document("- Deploy with:\n  ```\n  cd app\n  make ship\n  ```\n").entries
    assert to_html(parse_markdown(entry.text)) == "Deploy with: <pre>cd app\nmake ship</pre>"


def test_a_code_blocks_language_is_not_a_line_of_it():
    (entry,) = Document("- Deploy with:\n  ```sh\n  make ship\n  ```\n").entries
    assert to_html(parse_markdown(entry.text)) == "Deploy with: <code>sh</code><pre>make ship</pre>"


def test_a_change_is_marked_inside_code_and_lists():
    html = to_html(parse_change("Use `make all`\n  - in Paris", "Use `make ship`\n  - in Lyon"))
    assert "<del><code>all</code></del><ins><code>ship</code></ins>" in html
    assert "<li><span>in </span><del>Paris</del><ins>Lyon</ins></li>" in html


def test_secrets_are_masked():
    assert AWS_KEY not in str([parse_markdown(f"A\n```\n{AWS_KEY}\n```"), parse_change(f"`{AWS_KEY}`", "B")])


def characters(nodes, skipped_tag=""):
    html = re.sub(rf"(?s)<{skipped_tag}>.*?</{skipped_tag}>", "", to_html(nodes))
    return re.sub(r"<.*?>|\s", "", html)


TEXTS = st.lists(st.sampled_from(["a", "b", "中", " ", "  ", "`", "**", "\n  - ", "\n", "\n```\n", "[a](b)"])).map(
    "".join
)


@given(TEXTS, TEXTS)
def test_a_change_has_all_of_both_texts(old, new):
    change = parse_change(old, new)
    assert characters(change, skipped_tag="ins") == characters(parse_markdown(old))
    assert characters(change, skipped_tag="del") == characters(parse_markdown(new))
