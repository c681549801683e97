"""Origins through the rewrites that keep few words, and not through look-alikes; in English, French and Chinese."""

import random

import pytest
from support import bullets

OTHERS = "## Shop\n" + bullets("The shop sells planners", "The owner lives in Porto") + "\n"


def section(title, *entries):
    return f"## {title}\n{bullets(*entries)}\n"


def table(title, *rows):
    width = rows[0].count("|") + 1
    return f"## {title}\n| {' | '.join('ABCD'[:width])} |\n|{'---|' * width}\n" + "".join(
        f"| {row} |\n" for row in rows
    )


def origin(repo, versions, words):
    """Which of the versions are the `first_seen` and the `since` of the entry with these words."""
    commits = [repo.save(OTHERS + version) for version in versions]
    belief = repo.belief(words)
    return commits.index(belief.first_seen.commit), commits.index(belief.since.commit)


RUN_12 = section("Run 12", "Rebuilt the sitemap after the crawler choked on it", "Asked the bindery for a new quote")
RUN_13 = section("Run 13", "Refunded a torn planner", "Moved the newsletter to another sender")
PASSE_12 = section("Passe 12", "Le plan du site est reconstruit après la panne", "Devis demandé au relieur de Braga")
ROUND_12 = section("第12轮", "爬虫出错之后重新生成了站点地图", "已经向装订厂询问新的报价")
RUNS = ["Run 7: rebuilt the sitemap for the crawler", "Run 8: refunded a torn planner", "Run 9: asked for a quote"]


@pytest.mark.parametrize(
    ("versions", "words"),
    [
        ([RUN_12, RUN_13 + RUN_12, RUN_13 + section("Earlier", "Run 12: sitemap, bindery")], "Run 12"),
        ([PASSE_12, section("Historique", "Passe 12 : site, relieur")], "Passe 12"),
        ([ROUND_12, section("历史", "第12轮：站点地图、报价")], "第12轮"),
        (
            [section("Log", RUNS[0]), section("Log", *RUNS), section("Log", "Runs 7-9: sitemap, refund, quote")],
            "Runs 7-9",
        ),
    ],
)
def test_a_run_cut_down_to_a_line_dates_from_the_run(plain, versions, words):
    assert origin(plain, versions, words)[0] == 0


def test_the_number_from_a_heading_is_no_new_figure(plain):
    assert origin(plain, [RUN_12, section("Earlier", "Run 12: sitemap rebuilt, bindery quote")], "Run 12") == (0, 0)


def test_a_runs_summary_is_no_older_than_the_run(plain):
    versions = [
        section("Run 11", "The sitemap is still being rebuilt"),
        section("Run 12", "The sitemap is still being rebuilt", "Asked the bindery for a new quote"),
        section("Earlier", "Run 12: sitemap, bindery"),
    ]
    assert origin(plain, versions, "Run 12") == (1, 1)


@pytest.mark.parametrize(
    ("parts", "digest"),
    [
        (
            [
                "We lost two days because the courier refuses parcels heavier than a crate of wine",
                "After a long argument it turned out that customs wants a paper invoice inside each box",
                "Nobody warned us that island addresses cost extra whichever service is picked",
            ],
            "Mind heavier parcels, customs invoice, island extra",
        ),
        (
            [
                "Nous avons perdu deux jours car le transporteur refuse les colis lourds sans prévenir personne",
                "Après une longue dispute il apparaît que la douane exige une facture papier dans chaque boîte",
                "Personne ne nous avait dit que les adresses insulaires coûtent un supplément quel que soit le service",
            ],
            "Attention aux colis lourds, facture douane, supplément insulaires",
        ),
        (
            [
                "我们耽误了两天因为快递公司事先没有通知就拒收超重包裹",
                "争论很久之后才知道海关要求每个箱子里面都放纸质发票",
                "从来没有人提醒过不管选择哪种服务寄往海岛都要额外收费",
            ],
            "注意：超重包裹、纸质发票、额外收费",
        ),
    ],
)
def test_a_digest_dates_from_its_eldest_part(plain, parts, digest):
    versions = [section("Post", parts[1]), section("Post", *parts), section("Post", digest)]
    assert origin(plain, versions, digest) == (0, 1)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (
            "Newsletter readership climbed to 412 after the spring fair, mostly teachers",
            "Newsletter readership fell back to 380 once bounces were purged in a cleanup",
        ),
        (
            "Le relieur livre les carnets avec retard pendant les vacances scolaires",
            "Carnets retardés chez le relieur en période de vacances, prévoir une marge",
        ),
        ("装订厂在学校假期期间经常延迟交货", "假期装订厂会延迟，需要提前下单并且留出余量"),
    ],
)
def test_a_loose_rewrite_is_followed_where_nothing_else_comes_near(plain, old, new):
    kept = ["Covers are matte", "Stamps are bought in bulk"]
    assert origin(plain, [section("Notes", old, *kept), section("Notes", *kept, new)], new)[0] == 0


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (
            table("Ideas", "Gift wrap | untested | may lift December orders"),
            section("Open ideas", "Gift wrap: dropped"),
        ),
        (section("Figures", "Subscribers: 40"), section("Figures", "Subscribers: 65")),
        (
            section("Pistes", "Emballage cadeau : à essayer avant les fêtes"),
            section("Pistes", "Emballage cadeau : abandonné, trop cher"),
        ),
        (section("想法", "礼品包装：打算在节日之前试一试"), section("想法", "礼品包装：成本太高已经放弃")),
    ],
)
def test_a_subject_that_comes_back_under_its_heading_is_revived(plain, old, new):
    plain.save(OTHERS + "## Mood\n- Calm\n")
    first = plain.save(OTHERS + old)
    plain.save(OTHERS)
    last = plain.save(OTHERS + new)
    belief = plain.memory.blame()[-1]
    assert (belief.first_seen.commit, belief.since.commit) == (first, last)


@pytest.mark.parametrize(
    ("name", "entries", "row"),
    [
        ("Correios", ["Each parcel costs us 4.20", "The van collects on Tuesdays"], "4.20 | Tuesdays"),
        ("Colissimo", ["Chaque envoi nous coûte 4,20", "La camionnette passe le mardi"], "4,20 | mardi"),
        ("顺丰快递", ["每个包裹的运费是 4.20", "货车固定在周二上门取件"], "4.20 | 周二"),
    ],
)
def test_a_section_turned_row_and_back(plain, name, entries, row):
    as_row = table("Carriers", f"{name} | {row}")
    assert origin(plain, [section(name, *entries), as_row], name) == (0, 0)
    first = plain.belief(name).first_seen
    plain.save(
        OTHERS + section(name, *(f"{label}: {cell}" for label, cell in zip("PQ", row.split(" | "), strict=True)))
    )
    assert [each.first_seen for each in plain.memory.blame()[-2:]] == [first, first]


@pytest.mark.parametrize(
    ("template", "names"),
    [
        ("Sent the spring catalogue to {} and had no answer yet", ["Ateneu", "Bertrand", "Centésima", "Dorothea"]),
        ("Catalogue de printemps envoyé à {} et toujours sans réponse", ["Gibert", "Mollat", "Ombres", "Sauramps"]),
        ("已经把春季目录寄给 {} 目前还没有回复", ["晨光", "三联", "万圣", "先锋"]),
    ],
)
def test_one_template_about_another_thing_is_new_but_its_own_edit_is_not(plain, template, names):
    one, two, three, four = map(template.format, names)
    versions = [section("Leads", one, two, three), section("Leads", one, two, four)]
    assert origin(plain, versions, names[3]) == (1, 1)
    first = plain.belief(names[0]).first_seen
    plain.save(OTHERS + section("Leads", one[:-3] + " zut", two, four))
    assert plain.belief(names[0]).first_seen == first


@pytest.mark.parametrize(
    ("title", "old", "new"),
    [
        ("Run {}", "Checked the inbox and answered the bindery", "Checked the inbox and chased an unpaid order"),
        ("Passe {}", "Boîte relevée, puis réponse au relieur", "Boîte relevée, puis relance des impayés"),
        ("第{}轮", "检查了收件箱然后回复装订厂", "检查了收件箱然后催促欠款客户"),
    ],
)
def test_the_next_runs_report_is_its_own(plain, title, old, new):
    assert origin(plain, [section(title.format(12), old), section(title.format(13), new)], new) == (1, 1)


@pytest.mark.parametrize(
    "versions",
    [
        [section("State (run 12)", "Cash: 40 after hosting"), section("State (run 13)", "Cash: 55, two sales")],
        [section("State", "Day 31: Cash is low, hosting paid"), section("State", "Day 32: Cash is low, rent due")],
        [section("State", "Cash 40 euros, hosting paid"), section("State", "Cash 55 euros, rent due")],
    ],
)
def test_a_running_value_is_followed_though_its_number_changes(plain, versions):
    assert origin(plain, versions, "Cash") == (0, 1)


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
def test_another_word_of_a_series_is_a_revision(plain, old, new, since):
    assert origin(plain, [section("Post", old), section("Post", new)], new) == (0, since)


LONG = (
    "Bindery visit: the foreman showed us sewing, gluing, trimming and foiling, explained why spines crack in dry "
    "winters, promised samples of linen, buckram and cork, quoted 300 euros for the brass die, and warned that "
    "August deliveries slip because half of his staff travel north for the harvest festival"
)


@pytest.mark.parametrize(
    ("summary", "since"),
    [("Bindery visit: 3 samples promised, die 300 euros", 0), ("Bindery visit: samples promised, die 350 euros", 1)],
)
def test_a_summarys_figure_is_news_only_in_the_place_of_another(plain, summary, since):
    assert origin(plain, [section("Visits", LONG), section("Visits", summary)], "Bindery") == (0, since)


def origins_of_copies(repo, versions, text):
    """Which of the versions is the `first_seen` of each entry with this text, from the top down."""
    commits = [repo.save(version) for version in versions]
    return [commits.index(belief.first_seen.commit) for belief in repo.memory.blame() if belief.text == text]


ROUTINE = "All checks passed"
DEEDS = ["Rebuilt the sitemap", "Refunded a torn planner", "Asked the bindery for a quote", "Moved the newsletter"]


def reports(title, *numbers):
    return "".join(section(title.format(number), DEEDS[number - 1], ROUTINE) for number in numbers)


@pytest.mark.parametrize("title", ["Run {}", "2026-03-0{}", "第{}轮"])
def test_a_line_that_every_report_has_is_as_old_as_its_own_report(plain, title):
    versions = [reports(title, 1), reports(title, 2, 1), reports(title, 3, 2)]
    assert origins_of_copies(plain, versions, ROUTINE) == [2, 1]


def test_a_routine_line_is_not_the_return_of_an_earlier_reports(plain):
    versions = [reports("Run {}", *numbers) for numbers in ([1], [2, 1], [2], [3, 2])]
    assert origins_of_copies(plain, versions, ROUTINE) == [3, 1]


def test_a_report_that_comes_back_has_its_own_copy(plain):
    versions = [reports("Run {}", *numbers) for numbers in ([1], [2, 1], [3, 2, 1], [3, 2], [3], [3, 1])]
    assert origins_of_copies(plain, versions, ROUTINE) == [2, 0]


def test_copies_stay_with_their_headings_when_the_title_changes(plain):
    versions = [f"# Memory, edition {last}\n" + reports("Run {}", *range(last, 0, -1)) for last in (1, 2, 3)]
    assert origins_of_copies(plain, versions, ROUTINE) == [2, 1, 0]


def test_copies_follow_their_neighbours_to_renamed_headings(plain):
    post, print_shop = section("Post", DEEDS[0], ROUTINE), section("Print", DEEDS[1], ROUTINE)
    renamed = print_shop.replace("Print", "Bindery") + post.replace("Post", "Couriers")
    assert origins_of_copies(plain, [post, post + print_shop, renamed], ROUTINE) == [1, 0]


def test_a_fact_that_stands_twice_keeps_its_age_when_it_moves(plain):
    fact = "Refunds take five days"
    versions = [section("Facts", fact), section("Facts", fact) + section("Post", fact), section("Money", fact)]
    assert origins_of_copies(plain, versions, fact) == [0]


def test_a_rewrite_of_a_repeated_entry_dates_from_the_first_copy(plain):
    first = section("Spring", "Customs wants a paper invoice")
    both = section("Autumn", "Customs wants a paper invoice") + first
    versions = [first, both, section("Lessons", "Customs always wants a paper invoice")]
    assert origin(plain, versions, "Customs") == (0, 0)


def test_a_later_repeat_of_a_part_does_not_move_the_since_of_a_merge(plain):
    parts = ["The printer needs files by Monday", "Covers use matte paper"]
    first = section("Print", *parts)
    versions = [first, first + section("Reminders", parts[1]), section("Print", "; ".join(parts))]
    assert origin(plain, versions, "matte") == (0, 0)


def test_a_past_days_report_that_is_cut_down_dates_from_that_day(plain):
    deeds = [
        "Sitemap rebuild started after a crash",
        "Sitemap rebuild reached the shop pages",
        "Shop pages got new photos",
    ]
    more = ["Ordered new photos of the linen covers", "Linen covers arrived damp", "Paid the rent"]
    versions = [section("2026-03-01", *deeds, *more), section("2026-03-01", "Upkeep: sitemap rebuild, new photos etc")]
    assert origin(plain, versions, "Upkeep")[0] == 0


def test_a_field_that_comes_back_continues_its_latest_life(plain):
    values = [
        "Progress: the outline, preface and glossary are drafted in pencil",
        "Progress: proofs went to a printer near Braga for binding",
        "Progress: 40%",
    ]
    versions = []
    for value in values:
        versions += [section("Book", "The title is fixed"), section("Book", "The title is fixed", value)]
    assert origin(plain, versions, "Progress") == (3, 5)


def test_a_field_belongs_to_its_section(plain):
    kept = section("Covers", "Supplier notes: linen from Braga")
    versions = [
        kept + section("Paper", "Supplier notes: slow in August, ask for Rui"),
        kept + section("Boxes", "Supplier notes: cheap in August"),
    ]
    assert origin(plain, versions, "cheap") == (1, 1)


def test_a_tail_that_passes_to_the_next_step_does_not_take_its_age_along(plain):
    tail = "still waiting for the owner to restart the server, clear every cache and approve the result in a browser"
    versions = [
        section("Move", f"Step 5: orders copied, {tail}"),
        section("Move", "Step 5: orders copied", f"Step 6: photos copied, {tail}"),
    ]
    assert origin(plain, versions, "Step 6") == (1, 1)
    assert plain.belief("Step 5").first_seen.commit == plain.git("rev-parse", "HEAD~")


VISIT = """Trade fair debrief
  - Our stand by the entrance drew teachers, librarians and two wholesalers from Galicia
  - The courier lost a crate, so samples ran out before lunch on the second day
  - A rival prints weekly planners on recycled stock and undercuts us
  - Visitors asked about customs, gift wrap, refills and a paper catalogue"""


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Courier samples, weekly catalogue", VISIT),
        (VISIT, "Courier samples, weekly catalogue"),
        ("Research domains", "Research required"),
        ("Total chapters: 12 complete", "Progress: 12 of 15 chapters complete"),
    ],
)
def test_the_same_terms_under_another_heading_are_no_origin(plain, old, new):
    assert origin(plain, [section("Plans", old), section("News", new)], new.split("\n")[0]) == (1, 1)


@pytest.mark.parametrize(
    "kept", ["A rival prints weekly planners on recycled stock", "Trade fair debrief: teachers, wholesalers"]
)
def test_a_line_or_the_subject_of_a_long_entry_is_followed_to_another_heading(plain, kept):
    assert origin(plain, [section("Plans", VISIT), section("News", kept)], kept)[0] == 0


WORDY = (
    "Deploys: the staging light is green, as the nightly job reports; always run the full migration script beforehand"
)


@pytest.mark.parametrize(
    ("old", "new", "since"),
    [
        (WORDY, "Deploy notes: staging light green; run migration", 0),
        (WORDY, "Deploys: staging light red; run migration script", 1),
        (WORDY, "Deploys: staging light green; run rollback script", 1),
        (WORDY, "Deploys: staging light green; skip every migration", 1),
        (
            "Keep the printer configuration in the shared folder, because colleagues edit it during holidays",
            "Keep printer config in the shared folder",
            0,
        ),
        (
            "Le relieur livre les carnets chaque mardi matin, sauf pendant les longues vacances scolaires du pays",
            "Notre relieur livre les carnets mardi, sauf vacances",
            0,
        ),
        ("给客户的邮件必须先经过店主审核，然后才可以通过系统统一发送出去", "客户邮件先经店主来审核，统一发送", 0),
    ],
)
def test_a_shortening_moves_since_only_with_a_word_in_anothers_place(plain, old, new, since):
    assert origin(plain, [section("Post", old), section("Post", new)], new) == (0, since)


@pytest.mark.parametrize(
    ("old", "new", "since"),
    [
        ("Move the shop to the new host", "Move the shop to the new host (abandoned)", 1),
        ("Move the shop to the new host", "Hosting: move the shop to the new host", 0),
        ("Move the shop to the new host", "Move the shop to the new host (post)", 0),
        ("Plan: second draft. Status: ready to plan", "Plan: second draft. Status: ready to draft", 1),
        (LONG, "Bindery visit: samples promised, die 300 euros; contract signed yesterday", 1),
    ],
)
def test_a_new_clause_or_a_word_from_elsewhere_in_the_entry_is_a_revision(plain, old, new, since):
    assert origin(plain, [section("Post", old), section("Post", new)], new) == (0, since)


PROOFS = "Proofs go to the printer in Braga by courier"
WITH_DRIVER = f"{PROOFS}. The driver rings twice at the side gate"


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
def test_an_addition_that_is_dropped_again_does_not_date_the_rest(plain, texts, since):
    assert origin(plain, [section("Print", text) for text in texts], "Proofs") == (0, since)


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
def test_a_date_that_is_a_fields_whole_value_is_its_substance(plain, old, new, since):
    assert origin(plain, [section("Post", old), section("Post", new)], new) == (0, since)


@pytest.mark.parametrize(("new", "since"), [("Scans are kept in ~~/scans", 0), ("~~Scans are kept in ~/scans~~", 1)])
def test_only_a_pair_of_tildes_strikes_out(plain, new, since):
    assert origin(plain, [section("Post", "Scans are kept in ~/scans"), section("Post", new)], "Scans") == (0, since)


def test_a_pointer_that_every_section_gains_continues_nothing(plain):
    titles = ["Covers", "Paper", "Boxes"]
    old = section("Covers", "Linen swatches and quotes are in `docs/archive/covers-2025.md`, sorted by mill")
    pointers = "".join(section(title, f"More: `docs/archive/full.md#{title.lower()}`") for title in titles)
    assert origin(plain, [old, pointers], "#covers") == (1, 1)


def test_the_id_of_an_entry_that_is_now_joined_to_an_older_belief_still_resolves(plain):
    """Format 1 took the second entry for a new belief, and printed the id that it has where the first never was."""
    plain.save(OTHERS)
    start = plain.save(OTHERS + "- Calm\n")
    plain.save(OTHERS + section("Figures", "Subscribers: 65"))
    printed = plain.belief("Subscribers").id
    plain.git("reset", "-q", "--hard", start)
    for version in (section("Figures", "Subscribers: 40"), "", section("Figures", "Subscribers: 65")):
        plain.save(OTHERS + version)
    joined = plain.belief("Subscribers").id
    assert joined != printed and plain.memory.show(printed).id == joined


def test_random_rewrites_give_each_entry_an_id_of_its_own_however_the_cache_was_built(plain):
    chance = random.Random(4)
    words = "sitemap bindery quote refund planner courier invoice customs parcel island linen cork die foil".split()
    for _ in range(25):
        leads = ["", "", "Run 1: ", "Run 2: ", "Runs 1-3: ", "Post: "]
        plain.save(
            "".join(
                section(
                    title, *(chance.choice(leads) + " ".join(chance.sample(words, chance.randint(2, 7))) for _ in "abc")
                )
                for title in chance.sample(["Run 1", "Run 2", "Run 3", "Post", "Log"], 2)
            )
        )
        step_by_step = plain.memory.blame()
        assert len({each.id for each in step_by_step}) == len(step_by_step)
    log = plain.memory.log()
    assert {each.event for each in log} >= {"merged", "revived"}
    caches = list(plain.path.glob(".git/**/lineage-*"))
    assert caches
    for cache in caches:
        cache.unlink()
    assert (plain.memory.blame(), plain.memory.log()) == (step_by_step, log)


def test_a_line_that_gathers_its_old_neighbours_says_nothing_new(plain):
    setup = section(
        "Our setup",
        "**Printer:** a leased offset press in the cellar",
        "**Paper:** recycled ivory stock from Braga",
        "**Shifts:** weekend operation when orders pile up",
    )
    line = section("Basics", "**Printer:** offset press, recycled ivory stock, weekend operation")
    assert origin(plain, [setup, line], "Printer") == (0, 0)


def test_a_line_that_gathers_its_old_neighbours_and_adds_a_claim_is_revised(plain):
    setup = section(
        "Our setup",
        "**Printer:** a leased offset press in the cellar",
        "**Paper:** recycled ivory stock from Braga",
        "**Shifts:** weekend operation when orders pile up",
    )
    line = section("Basics", "**Printer:** offset press, recycled ivory stock, weekend operation, insurance lapsed")
    assert origin(plain, [setup, line], "Printer") == (0, 1)


COURIER = (
    "Signed up with Velopost premium after a long trial in the old town",
    "Login: inkwell (premium), kept in the safe",
)


def test_a_section_cut_down_to_a_line_elsewhere_dates_that_line(plain):
    versions = [section("Note A", *COURIER), section("Services", "Velopost: premium login (inkwell)")]
    assert origin(plain, versions, "Velopost") == (0, 0)


def test_a_new_fact_with_some_terms_of_a_removed_section_is_new(plain):
    line = "Velopost lost three premium parcels and refuses any refund"
    assert origin(plain, [section("Note A", *COURIER), section("Services", line)], "Velopost") == (1, 1)


@pytest.mark.parametrize(("label", "since"), [("Backup", 0), ("Abandoned", 1)])
def test_a_label_taken_from_the_old_heading_is_no_new_claim(plain, label, since):
    before = section("Backup and portability", "**Repo**: the cellar server holds every ledger")
    after = section("Rules", f"{label}: the cellar server holds every ledger")
    assert origin(plain, [before, after], "cellar server") == (0, since)


@pytest.mark.parametrize(("day", "first"), [("2026-03-01", 0), ("2026-03-20", 2)])
def test_a_repeated_line_filed_under_an_earlier_day_is_no_new_report(plain, day, first):
    line = "The bindery only takes orders by post"
    one, two = section("2026-03-10", line), section("2026-03-11", line)
    assert origin(plain, [one, one + two, section(day, line)], "bindery") == (first, first)


def test_words_scattered_over_long_removed_entries_do_not_date_a_new_one(plain):
    done = section(
        "Done",
        "Visited the Braga fair, compared twelve binderies, sampled linen covers and priced foil stamping",
        "Met a courier, sketched autumn window displays, counted ribbon spools and ordered spare glue",
    )
    ideas = section("Ideas", "Giveaway of linen, ribbon, foil and glue")
    assert origin(plain, [done, ideas], "Giveaway") == (1, 1)


LESSON = "The bindery refuses linen covers during humid summer weeks"


@pytest.mark.parametrize("again", [LESSON, "The bindery refuses linen covers during humid weeks"])
def test_a_statement_copied_into_later_reports_is_as_old_as_its_first_copy(plain, again):
    one, two = section("2026-03-01", LESSON), section("2026-03-02", again)
    versions = [one, one + two, section("2026-03-03", again)]
    assert origin(plain, versions, "bindery") == (0, 0)


def test_a_repeat_has_its_own_id_and_is_logged_as_added(plain):
    first = section("Print", LESSON)
    assert origins_of_copies(plain, [first, first + section("Lessons", LESSON)], LESSON) == [0, 0]
    assert len({belief.id for belief in plain.memory.blame()}) == 2
    assert [event.event for event in plain.memory.log()] == ["added", "added"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (f"2026-03-01 {LESSON}", f"2026-03-09 {LESSON}"),
        (f"{LESSON} above 30 degrees", f"{LESSON} above 25 degrees"),
        (LESSON, LESSON.replace("refuses", "never refuses")),
    ],
)
def test_a_near_copy_with_another_date_figure_or_polarity_is_new(plain, old, new):
    first = section("Print", old)
    assert origins_of_copies(plain, [first, first + section("Lessons", new)], new) == [1]


def test_a_task_that_is_written_again_is_a_new_task(plain):
    task = "- [ ] Ask the bindery about linen covers for humid summer weeks\n"
    plain.write("TODO.md", f"## March\n{task}")
    first = plain.save(OTHERS)
    plain.write("TODO.md", f"## March\n{task}\n## April\n{task}")
    second = plain.save(OTHERS)
    assert [belief.first_seen.commit for belief in plain.memory.blame("TODO.md")] == [first, second]


def test_an_entry_that_comes_back_out_of_a_long_one_dates_from_its_first_life(plain):
    rule = "Never ship parcels abroad without a signed paper invoice"
    diary = (
        "Met Rui at the fair, who runs a small press in Braga and likes cork. Lunch was late. Tried foil on the "
        f"spring catalogue, which smudged badly. {rule}. Ordered ribbon, glue and twelve spare blades."
    )
    versions = [section("Rules", rule), "", section("Snippets", diary), section("Post", f"{rule} inside")]
    assert origin(plain, versions, "parcels")[0] == 0


def test_a_label_that_others_have_too_is_followed_with_half_of_its_value(plain):
    others = section("Printer", "Hours: mornings") + section("Courier", "Hours: never on Sundays")
    old = section("Basics", "Hours: Lisbon time, nine to five, and customers should hear no other zone from us")
    new = section("At a glance", "Hours: Lisbon time, strictly")
    assert origin(plain, [others + old, others + new], "Lisbon")[0] == 0


SNIPPETS = [
    "Chat summary: the guillotine jams when cardboard stacks exceed forty sheets, Rui noticed during yesterday's shift",
    "Chat summary: lunch was late",
    "Chat summary: the cat is back",
]


def test_a_snippet_that_is_shortened_under_another_heading_and_label_keeps_its_age(plain):
    new = section("Workshop", "Limits: guillotine jams on thick cardboard stacks, so feed slowly")
    assert origin(plain, [section("Snippets", *SNIPPETS), new], "guillotine")[0] == 0


def test_a_later_days_line_is_not_the_short_form_of_an_earlier_days(plain):
    new = section("Workshop 2026-03-09", "Limits: guillotine jams on thick cardboard stacks, so feed slowly")
    assert origin(plain, [section("Snippets 2026-03-01", *SNIPPETS), new], "guillotine")[0] == 1


@pytest.mark.parametrize(("is_a_log", "first"), [(True, 1), (False, 0)])
def test_a_later_days_line_in_the_same_terms_is_new_unless_a_lone_heading_was_redated(plain, is_a_log, first):
    older = section("Status 2026-02-20", "A courier called") if is_a_log else ""
    old = section("Status 2026-03-01", "Courier tracking and label printing cope well with returns")
    new = section("Status 2026-03-05", "Delays blamed on courier tracking and label printing")
    assert origin(plain, [older + old, older + new], "Delays")[0] == first


@pytest.mark.parametrize(
    ("new", "since"),
    [
        ("Never offer wholesalers free samples", 0),
        ("Never haggle. Default to offering wholesalers free samples", 1),
    ],
)
def test_a_denial_that_is_shortened_is_no_reversal(plain, new, since):
    old = "Never default to offering wholesalers free samples. They resell them. Don't haggle over postage either"
    assert origin(plain, [section("Rules", old), section("Rules", new)], "wholesalers") == (0, since)
