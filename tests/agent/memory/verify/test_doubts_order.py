"""The order in which `verify` lists its doubts."""

from support import bullets, days_ago, phrases


def test_verify_lists_the_ten_most_doubtful_first_and_age_alone_last(repo):
    old = [f"{days_ago(90 - at)} {words}" for at, words in zip(range(12), phrases(1), strict=False)]
    facts = [f"{days_ago(40)} The Etsy token is broken", f"{days_ago(2)} The sale runs (until: {days_ago(1)})"]
    repo.save(f"## Facts\n{bullets(*facts, *old)}## Log\n- {days_ago(3)} Etsy token works\n")
    first, second, *rest = repo.memory.verify().doubts
    assert first.reason == "expired" and "a later entry is similar to it" in second.message
    assert [each.text for each in rest] == old
    printed = repo.cli("verify").stdout
    assert printed.count("MEMORY.md:") == 10 and "And 4 more" in printed
    assert repo.cli("verify", "--all").stdout.count("MEMORY.md:") == 14
