"""What front matter, comments and fences hide, and what they do not."""

from gitmemory.core.markdown.document import Document


def test_text_between_leading_rules_is_not_front_matter():
    assert [entry.text for entry in Document("---\n- Revenue $900\n---\n").entries] == ["Revenue $900"]


def test_an_unclosed_fence_hides_nothing():
    assert Document("```\n- visible\n").entries[-1].text == "visible"
