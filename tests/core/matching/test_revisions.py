"""Whether a rewrite says something new, and so moves `since`."""

import pytest
from text_history import origin, section

RUN_12 = section("Run 12", "Rebuilt the sitemap after the crawler choked on it", "Asked the bindery for a new quote")
LONG = (
    "Bindery visit: the foreman showed us sewing, gluing, trimming and foiling, explained why spines crack in dry "
    "winters, promised samples of linen, buckram and cork, quoted 300 euros for the brass die, and warned that "
    "August deliveries slip because half of his staff travel north for the harvest festival"
)
PROOFS = "Proofs go to the printer in Braga by courier"
WITH_DRIVER = f"{PROOFS}. The driver rings twice at the side gate"


def test_the_number_from_a_heading_is_no_new_figure(history):
    assert origin(history, [RUN_12, section("Earlier", "Run 12: sitemap rebuilt, bindery quote")], "Run 12") == (0, 0)


@pytest.mark.parametrize(
    ("old", "new", "since"),
    [
        ("The newsletter goes out weekly", "The newsletter goes out monthly", 1),
        ("The newsletter goes out weekly", "The newsletter goes out each week", 0),
        ("The courier collects on Tuesdays", "The courier collects on Fridays", 1),
        ("La lettre aux clients est hebdomadaire", "La lettre aux clients est mensuelle", 1),
        ("给客户的邮件每周发送一次", "给客户的邮件每月发送一次", 1),
        ("部署之前必须运行数据库迁移", "必须在部署之前运行数据库迁移", 0),
    ],
)
def test_another_word_of_a_series_is_a_revision(history, old, new, since):
    assert origin(history, [section("Post", old), section("Post", new)], new) == (0, since)


@pytest.mark.parametrize(
    ("summary", "since"),
    [("Bindery visit: 3 samples promised, die 300 euros", 0), ("Bindery visit: samples promised, die 350 euros", 1)],
)
def test_a_summarys_figure_is_news_only_in_the_place_of_another(history, summary, since):
    assert origin(history, [section("Visits", LONG), section("Visits", summary)], "Bindery") == (0, since)


@pytest.mark.parametrize(
    ("texts", "since"),
    [
        ([PROOFS, WITH_DRIVER, PROOFS], 0),
        ([PROOFS, WITH_DRIVER, f"{WITH_DRIVER}. Invoices follow every month", PROOFS], 0),
        ([PROOFS, WITH_DRIVER, f"{PROOFS}. The driver rings twice"], 1),
        ([PROOFS, PROOFS.replace("Braga", "Lisbon"), PROOFS], 2),
        ([PROOFS, WITH_DRIVER.replace("Braga", "Lisbon"), PROOFS.replace("Braga", "Lisbon")], 1),
        ([f"[ ] {PROOFS}", f"[x] {WITH_DRIVER}", f"[x] {PROOFS}"], 1),
    ],
)
def test_an_addition_that_is_dropped_again_does_not_date_the_rest(history, texts, since):
    assert origin(history, [section("Print", text) for text in texts], "Proofs") == (0, since)


@pytest.mark.parametrize(
    ("old", "new", "since"),
    [
        ("**Last backup:** 2026-03-01", "**Last backup:** 2026-03-02", 1),
        ("Last backup: 2026-03-01 09:00 UTC", "Last backup: 2026-03-01 17:30 UTC", 1),
        ("上次备份：2026-03-01", "上次备份：2026-03-02", 1),
        ("Last backup: 2026-03-01", "Last backup: March 1, 2026", 0),
        ("Backups: nightly, 2026-03-01", "Backups: nightly, 2026-03-02", 0),
    ],
)
def test_a_date_that_is_a_fields_whole_value_is_its_substance(history, old, new, since):
    assert origin(history, [section("Post", old), section("Post", new)], new) == (0, since)


def test_a_line_that_gathers_its_old_neighbours_says_nothing_new(history):
    setup = section(
        "Our setup",
        "**Printer:** a leased offset press in the cellar",
        "**Paper:** recycled ivory stock from Braga",
        "**Shifts:** weekend operation when orders pile up",
    )
    line = section("Basics", "**Printer:** offset press, recycled ivory stock, weekend operation")
    assert origin(history, [setup, line], "Printer") == (0, 0)


def test_a_line_that_gathers_its_old_neighbours_and_adds_a_claim_is_revised(history):
    setup = section(
        "Our setup",
        "**Printer:** a leased offset press in the cellar",
        "**Paper:** recycled ivory stock from Braga",
        "**Shifts:** weekend operation when orders pile up",
    )
    line = section("Basics", "**Printer:** offset press, recycled ivory stock, weekend operation, insurance lapsed")
    assert origin(history, [setup, line], "Printer") == (0, 1)


@pytest.mark.parametrize(("label", "since"), [("Backup", 0), ("Abandoned", 1)])
def test_a_label_taken_from_the_old_heading_is_no_new_claim(history, label, since):
    before = section("Backup and portability", "**Repo**: the cellar server holds every ledger")
    after = section("Rules", f"{label}: the cellar server holds every ledger")
    assert origin(history, [before, after], "cellar server") == (0, since)
