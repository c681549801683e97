"""Origins through the rewrites that keep few words; in English, French and Chinese."""

import pytest
from text_history import OTHERS, origin, section, table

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
def test_a_run_cut_down_to_a_line_dates_from_the_run(history, versions, words):
    assert origin(history, versions, words)[0] == 0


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
def test_a_digest_dates_from_its_eldest_part(history, parts, digest):
    versions = [section("Post", parts[1]), section("Post", *parts), section("Post", digest)]
    assert origin(history, versions, digest) == (0, 1)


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
def test_a_loose_rewrite_is_followed_where_nothing_else_comes_near(history, old, new):
    kept = ["Covers are matte", "Stamps are bought in bulk"]
    assert origin(history, [section("Notes", old, *kept), section("Notes", *kept, new)], new)[0] == 0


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
def test_a_subject_that_comes_back_under_its_heading_is_revived(history, old, new):
    history.save(OTHERS + "## Mood\n- Calm\n")
    first = history.save(OTHERS + old)
    history.save(OTHERS)
    last = history.save(OTHERS + new)
    belief = history.blame()[-1]
    assert (belief.first_seen.commit, belief.since.commit) == (first, last)


@pytest.mark.parametrize(
    ("name", "entries", "row"),
    [
        ("Correios", ["Each parcel costs us 4.20", "The van collects on Tuesdays"], "4.20 | Tuesdays"),
        ("Colissimo", ["Chaque envoi nous coûte 4,20", "La camionnette passe le mardi"], "4,20 | mardi"),
        ("顺丰快递", ["每个包裹的运费是 4.20", "货车固定在周二上门取件"], "4.20 | 周二"),
    ],
)
def test_a_section_turned_row_and_back(history, name, entries, row):
    as_row = table("Carriers", f"{name} | {row}")
    assert origin(history, [section(name, *entries), as_row], name) == (0, 0)
    first = history.belief(name).first_seen
    history.save(
        OTHERS + section(name, *(f"{label}: {cell}" for label, cell in zip("PQ", row.split(" | "), strict=True)))
    )
    assert [each.first_seen for each in history.blame()[-2:]] == [first, first]


def test_a_past_days_report_that_is_cut_down_dates_from_that_day(history):
    deeds = [
        "Sitemap rebuild started after a crash",
        "Sitemap rebuild reached the shop pages",
        "Shop pages got new photos",
    ]
    more = ["Ordered new photos of the linen covers", "Linen covers arrived damp", "Paid the rent"]
    versions = [section("2026-03-01", *deeds, *more), section("2026-03-01", "Upkeep: sitemap rebuild, new photos etc")]
    assert origin(history, versions, "Upkeep")[0] == 0


def test_a_tail_that_passes_to_the_next_step_does_not_take_its_age_along(history):
    tail = "still waiting for the owner to restart the server, clear every cache and approve the result in a browser"
    versions = [
        section("Move", f"Step 5: orders copied, {tail}"),
        section("Move", "Step 5: orders copied", f"Step 6: photos copied, {tail}"),
    ]
    assert origin(history, versions, "Step 6") == (1, 1)
    assert history.belief("Step 5").first_seen.commit == history.belief("Porto").first_seen.commit
