"""Which numbers are sure measurements, which are in doubt, and which are neither."""

import random
import unicodedata

import pytest
from support import ROOT

from gitmemory.core.markdown.marks import marks_of
from gitmemory.core.text.numbers.quantities import find_quantities

SURE = {
    "Revenue $900": "$900",
    "Got 200 signups": "200",
    "The migration took 3h": "3h",
    "Eval score 7.5/10": "7.5/10",
    "Portfolio value: 10,432.55": "10,432.55",
    "Each sale brought $7": "$7",
    "Le chiffre d'affaires atteint 1 250 €": "1 250 €",
    "La page a reçu 312 visites": "312",
    "Insgesamt 56 Dateien gelöscht": "56",
    "El despliegue tardó 7 minutos": "7",
    "За неделю пришло 120 заявок": "120",
    "共处理 1200 条记录": "1200",
    "ビルドに12分かかった": "12",
    "테스트 42개 통과": "42",
    "MRR：５４０": "５４０",
}
DOUBTFUL = [
    "点赞 1200",
    "The disk holds 15G",
    "signups=2",
    "We sold 14 planners this week, which was rather more than anyone had hoped, and all of them left via the back door",
    "The backlog is at 18",
    "temperature: 0.7",
    "Microsoft 365 accounts need a second factor",
    "The outage went on for 3 days",
    'Drafted "7 habits of tidy desks"',
    "Spend $40 on sample prints",
    "Bu hafta 30 sipariş geldi",
    "Hosting cost $18.40, invoice to follow",
    "We have 40 customers. Prices are kept in prices.csv",
    "Churn was 9% (Jan 2026)",
    "Churn was 9% (target 5%)",
]
CLEAN = [
    "Switched to qwen2.5:14b, then Llama 3.3 70B",
    "Upgraded from 18 to 20, and pinned 6.115.2 builds",
    "Standup at 10, review at 2-3 PM",
    "Shipped on 3/14, follow-up 3/21",
    "Order 48213 shipped; worker 3 crashes on start",
    "The endpoint returns 500 errors",
    "The 2025 taxes are filed",
    "Run `sleep 30` and `echo $1` between calls",
    "Réunion le 15/03 à 14h",
    "Treffen am 15.03. um 14.30 Uhr",
    "Созвон в 15 часов, 12 марта",
    "3月15日の14時に2回目の会議",
    "3번 이슈 수정 완료",
    "使用 Python 3 本地运行，端口：8443",
    "No more than 3 posts a day",
    "The timeout is about 30 seconds",
    "每天最多发 3 篇",
    "1日3回まで投稿する",
    "Gartner: 40% of pilots stall",
    "Expected lift: 15%",
    "`scripts/check` -> 12 tests pass",
    "312 visites (visits.jsonl)",
    "Dem Bericht zufolge 1.204 Besucher",
    "120 заявок (из CRM)",
    "磁盘占用 79%（df -h）",
    "フォロワー1,230人（管理画面で確認）",
]


@pytest.mark.parametrize("text", SURE)
def test_an_amount_stated_as_fact_is_sure(text):
    assert [(each.text, each.is_sure) for each in marks_of(text).unsourced_figures] == [(SURE[text], True)]


@pytest.mark.parametrize("text", DOUBTFUL)
def test_what_may_be_a_name_a_setting_or_sourced_is_in_doubt(text):
    assert [each.is_sure for each in marks_of(text).unsourced_figures] == [False]


@pytest.mark.parametrize("text", CLEAN)
def test_names_times_settings_and_sourced_figures_pass(text):
    assert marks_of(text).unsourced_figures == []


def test_no_clean_entry_of_the_corpus_is_refused():
    lines = (ROOT / "tests/corpus/numbers.txt").read_text(encoding="utf-8").splitlines()
    clean = [line.split(maxsplit=1)[1] for line in lines if line.startswith("clean")]
    assert clean and [text for text in clean if any(each.is_sure for each in marks_of(text).unsourced_figures)] == []


@pytest.mark.parametrize("text", [*SURE, *DOUBTFUL, *CLEAN])
def test_no_break_spaces_and_full_width_digits_change_no_quantity(text):
    typed = text.translate({ord(" "): "\u00a0"} | {ord(digit): ord(digit) + 0xFEE0 for digit in "0123456789"})

    def read(each):
        return [found._replace(text=unicodedata.normalize("NFKC", found.text)) for found in find_quantities(each)]

    assert read(typed) == read(text)


def test_any_jumble_gives_figures_that_stand_where_they_say():
    rng, count = random.Random(1), 0
    pieces = [word for text in [*SURE, *DOUBTFUL, *CLEAN] for word in text.split()] + list("0192/.,:-→%$`()²٣ ")
    for _ in range(3000):
        text = rng.choice(["", " "]).join(rng.choices(pieces, k=rng.randint(1, 9)))
        for each in marks_of(text).unsourced_figures:
            assert text.startswith(each.text, each.start), text
            count += 1
    assert count > 500
