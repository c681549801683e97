"""Merging by entry."""

import random

import pytest
from merged_texts import merged, row
from support import LEDGER_HEAD, bullets, mostly_slow, phrases

from gitmemory.core.merging.content import OnConflict

A, B, C = "2026-01-03 Covers are matte", "2026-01-02 The owner is in Porto", "2026-01-01 Sales: 5 (source: API)"


def test_additions_in_date_order_and_deletions_respected():
    ours, theirs = bullets("2026-01-07 Mine", "2026-01-04 Also mine", A, B), bullets("2026-01-05 Yours", B, C)
    assert merged("# M\n\n" + bullets(A, B, C), "# M\n\n" + ours, "# M\n\n" + theirs) == "# M\n\n" + bullets(
        "2026-01-07 Mine", "2026-01-05 Yours", "2026-01-04 Also mine", B
    )


def test_new_days_and_new_sections_stay_whole():
    old = "## 2026-01-01\n- Old\n"
    ours, theirs = (
        f"## 2026-01-02\n- Mine\n\n{old}\n## Facts\n- F\n",
        f"## 2026-01-03\n- Yours\n\n{old}\n## Ideas\n- I\n",
    )
    assert (
        merged(old, ours, theirs)
        == f"## 2026-01-03\n- Yours\n\n## 2026-01-02\n- Mine\n\n{old}\n## Facts\n- F\n\n## Ideas\n- I\n"
    )


def test_an_entry_changed_on_both_sides_is_kept_twice_and_marked():
    sides = [bullets(A, C.replace("5", number)) for number in "567"]
    assert merged(*sides) == bullets(
        A, C.replace("5", "6") + " (conflict: version 1)", C.replace("5", "7") + " (conflict: version 2)"
    )
    assert merged(*sides, on_conflict=OnConflict.KEEP_OURS) == sides[1]


def test_one_key_added_on_both_sides_is_a_conflict_too():
    assert merged("## State\n", f"## State\n- {C}\n", f"## State\n- {C.replace('5', '6')}\n").count("(conflict:") == 2


def test_a_transaction_is_booked_once_and_two_sales_are_two():
    base = LEDGER_HEAD + row(1, "order 1") + "\nBalance: 7.00 USD\n"
    ours = LEDGER_HEAD + row(1, "order 1") + row(3, "order 3") + row(4, "till") + "\nBalance: 21.00 USD\n"
    theirs = (
        LEDGER_HEAD
        + row(1, "order 1")
        + row(2, "order 2")
        + row(4, "shop order 3")
        + row(4, "till")
        + "\nBalance: 28.00 USD\n"
    )
    rows = row(1, "order 1") + row(2, "order 2") + row(3, "order 3") + row(4, "till") * 2
    assert merged(base, ours, theirs, "ledger") == LEDGER_HEAD + rows + "\nBalance: 35.00 USD\n"


def test_one_todo_order():
    base = "1. [ ] Draft\n2. [ ] Print\n3. [ ] Ship\n"
    ours, theirs = (
        "1. [x] Draft\n2. [ ] Print\n3. [ ] Ship\n4. [ ] Mine\n",
        "1. [ ] Ship\n2. [ ] Draft\n3. [ ] Print\n4. [ ] Yours\n",
    )
    items = merged(base, ours, theirs, "todo").splitlines()
    assert [item[:2] for item in items] == ["1.", "2.", "3.", "4.", "5."]
    assert [item[3:] for item in items if item[7:] in ("Ship", "Print")] == [
        "[ ] Ship",
        "[ ] Print",
    ] and "[x] Draft" in "".join(items)


def test_directives_keep_both_sides_acks():
    base, later = "## 2026-01-01 — owner\nNo ads.\n", "\n## 2026-01-02 {} UTC — owner\n{}\n"
    ours, theirs = (
        base + "> ack: mine\n" + later.format("10:00", "Second"),
        base + "> ack: yours\n" + later.format("9:00", "First"),
    )
    expected = base + "> ack: mine\n> ack: yours\n" + later.format("9:00", "First") + later.format("10:00", "Second")
    assert merged(base, ours, theirs, "directives") == expected


def test_an_ack_outlives_the_other_sides_redaction():
    base = "## 2026-01-01 — owner\nUse hunter2.\n"
    result = merged(base, base.replace("hunter2", "[REDACTED]"), base + "> ack: mine\n", "directives")
    assert "> ack: mine" in result and "hunter2" not in result


@pytest.mark.parametrize("seed", mostly_slow(range(5)))
def test_what_either_side_added_stays_and_what_either_dropped_goes(seed):
    rng, words = random.Random(seed), phrases(seed)
    for _ in range(30):
        base = [f"2026-01-01 {next(words)}" for _ in range(8)]
        sides = [[each for each in base if rng.random() < 0.8] for _ in "ab"]
        for side in sides * 2:
            side.insert(rng.randint(0, len(side)), f"2026-01-01 {next(words)}")
        texts = [bullets(*each) for each in (base, *sides)]
        expected = ({*sides[0]} & {*sides[1]}) | ({*sides[0], *sides[1]} - {*base})
        assert sorted(merged(*texts).splitlines()) == sorted(f"- {each}" for each in expected)
        assert merged(texts[0], texts[1], texts[0]) == merged(texts[0], texts[0], texts[1]) == texts[1]


def test_one_invoice_paid_in_two_months_is_two_payments():
    theirs = row(1, "invoice 12").replace("-01-", "-02-")
    assert merged(LEDGER_HEAD, LEDGER_HEAD + row(1, "invoice 12"), LEDGER_HEAD + theirs, "ledger").count("invoice") == 2


def test_a_sale_booked_again_after_its_reversal_is_not_dropped():
    sale = row(1, "order 1")
    theirs = LEDGER_HEAD + sale + row(2, "order 1").replace("+7", "-7") + row(3, "order 1")
    assert merged(LEDGER_HEAD, LEDGER_HEAD + sale, theirs, "ledger") == theirs


def test_remarks_that_both_sides_put_under_one_directive_are_all_kept():
    base = "## 2026-03-01\nSell prints.\n> ack: done\n"
    ours = base + "> ack: and framed\n"
    theirs = base + "> ack: and priced\nThe prices are in the shop.\n"
    assert merged(base, ours, theirs, "directives") == theirs + "> ack: and framed\n"
