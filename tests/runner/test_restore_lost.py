"""Bringing back what the run wrote and git then hid, and keeping the words of what a writer refused."""

import pytest
from scripted_runs import SALE, assert_sound, balance
from support import AWS_KEY, TODAY, bullets, mostly_slow, run

TYPED_SALE = f"echo '| {TODAY} | +7.00 USD | Poster | order g_207 |' >> LEDGER.md"


class TestARefusedWrite:
    @pytest.mark.parametrize(
        ("command", "words"),
        mostly_slow(
            [
                ("add 'The courier refuses parcels on Mondays' --kind fact", "The courier refuses parcels on Mondays"),
                ("ledger add 12 'Poster sale'", "12 Poster sale"),
                ("ledger add '1,234 EUR' Poster --source 'order 7'", "1,234 EUR Poster (source: order 7)"),
                ("todo add 'Open a shop (blocked)'", "Open a shop (blocked)"),
            ]
        ),
    )
    def test_it_is_kept_and_the_next_brief_raises_it(self, repo, command, words):
        repo.save(bullets(*(f"{TODAY} Supplier {name * 2} ships by post" for name in "abc")))
        repo.configure("[caps.memory]\nlines = 3")
        result = run(repo, f"gitmemory {command} 2> /dev/null; git stash")
        assert words in repo.git("show", f"HEAD:runs/{result.run}.md") and words in run(repo, "cat").output

    @pytest.mark.slow
    def test_one_that_was_mended_or_a_mistyped_name_is_not_raised(self, repo):
        script = "gitmemory add 'Revenue $900'; gitmemory add 'Revenue $900' --source shop; gitmemory todo done 9; true"
        assert run(repo, script).notes == []

    def test_its_secret_is_masked(self, repo):
        run(repo, f"gitmemory add 'The key is {AWS_KEY}'; true")
        assert "The key is [REDACTED]" in repo.memory.brief().alerts[0] and AWS_KEY not in repo.history("--all")


@pytest.mark.parametrize(
    "script",
    mostly_slow(
        [
            f"{SALE}; git stash",
            f"{TYPED_SALE}; git stash",
            f"{SALE}; git stash; git stash drop",
            f"{SALE}; git stash; git stash apply",
            f"{SALE}; git stash; {SALE}",
            f"{SALE}; git checkout -q -- .",
            f"{SALE}; git checkout -qb side",
            f"{TYPED_SALE}; git commit -qam sale; git reset -q --hard HEAD~",
            f"{TYPED_SALE}; git commit -qam sale; git push -q; git reset -q --hard HEAD~",
            f"{TYPED_SALE}; git commit -qam sale; git checkout -q --detach HEAD~; git branch -qD main",
            f"{SALE.replace('7.00', '70.00')}; git commit -qam sale; sed -i s/70.00/7.00/ LEDGER.md; git commit -qa --amend -m sale --no-verify",
            f"{SALE.replace('7.00', '70.00').replace('order g_207', 'till')}; sed -i s/70.00/7.00/ LEDGER.md",
            f"{SALE}; printf '\\351' >> LEDGER.md",
        ]
    ),
)
def test_a_sale_is_in_the_books_once(repo, origin, script):
    run(repo, script)
    assert balance(repo) == "7.00"
    assert_sound(repo, origin)


def test_two_sales_that_look_alike_are_both_brought_back(repo):
    run(
        repo,
        "gitmemory ledger add 7 'Poster A' --source till; git stash; gitmemory ledger add 7 'Poster B' --source till",
    )
    assert balance(repo) == "14"


def test_an_entry_that_git_hid_comes_back_and_one_deleted_by_hand_does_not(repo):
    repo.memory.add("5", key="Sales", source="API")
    repo.save()
    run(repo, "gitmemory add 6 --key Sales --source API; gitmemory add 7 --key Sales --source API; git reset -q --hard")
    run(repo, "gitmemory add Mistaken; sed -i /Mistaken/d MEMORY.md")
    assert [each.text for each in repo.memory.blame()] == [f"{TODAY} Sales: 7 (source: API)"]
