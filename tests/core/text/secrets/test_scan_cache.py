"""A string that the rule set cleared is remembered with its context."""

from gitmemory.core.text.secrets.scan import SecretScanner, find_secrets


def test_a_cleared_string_is_judged_again_beside_a_vendors_name():
    value = "576fb185-9c51-4ca9-" + "9453-ac9088a2b7d1"
    assert find_secrets(f"parcel: {value}") == []
    assert find_secrets(f"postmark: {value}") == SecretScanner().find_secrets(f"postmark: {value}") != []
