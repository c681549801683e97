"""The owner's report, in a real browser."""

import html
import re
import shutil
from datetime import datetime, timedelta

import pytest
from playwright.sync_api import expect, sync_playwright
from support import AWS_KEY, LEDGER_HEAD, TODAY, bullets, days_ago, mostly_slow, phrases, run

HOSTILE = "</script><img src=x onerror=document.title='pwned'> <b>bold</b> {{ name }}"
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
FACTS = [f"{days_ago(9)} {each}" for each in ("The shop is live", "Ink is dear", "Backups run at night")]


@pytest.fixture
def page_file(repo, tmp_path):
    for sales in (5, 6):
        repo.memory.add(str(sales), "state", "API", "Sales")
        repo.memory.ledger_add("7", "Sale", f"order {sales}")
        repo.save()
    repo.memory.todo_add(f"{HOSTILE} (blocked on: ID check; unblocks: owner)")
    repo.memory.run(["echo", HOSTILE])
    repo.save(repo.read() + bullets(f"{TODAY} {HOSTILE} {AWS_KEY}"))
    assert repo.cli("report", "--output", str(tmp_path / "report.html")).returncode == 0
    return tmp_path / "report.html"


def test_no_secret_and_no_markup_from_a_file_reaches_the_page(page_file):
    assert AWS_KEY not in page_file.read_text() and "<img" not in page_file.read_text()


def test_an_empty_repository_has_a_report(plain):
    assert "gitmemory init" in plain.memory.report()


def test_a_sound_one_says_that_nothing_waits(repo):
    assert "Nothing is waiting" in repo.memory.report()


class TestGoodToKnow:
    """What asks nothing of the owner. The needs are in status/test_needs.py."""

    def rows(self, repo):
        """Each row's tag, and its text, without a directive's heading."""
        section = repo.memory.report().partition('<section id="news">')[2].partition("</section>")[0]
        found = re.findall(r'(?s)<li><span class="tag[^>]*>(.*?)</span> (.*?)</li>', section)
        return [(tag, re.sub(r"(?s)^.*— owner\s", "", html.unescape(text))) for tag, text in found]

    def test_blocks_come_first_then_directives_then_alerts_then_faults(self, repo):
        repo.memory.directive_add("Be brief.")
        repo.memory.directive_ack("will do")
        repo.memory.directive_add("No ads.")
        repo.memory.run(["gitmemory", "directive", "add", "Spend it all."])
        shop, covers = "Open a shop (blocked on: ID check)", "Print covers (blocked on: paper; unblocks: printer)"
        repo.save({"TODO.md": bullets("[ ] Draft the newsletter", f"[ ] {shop}", f"[ ] {covers}", "[x] Buy a domain")})
        repo.write("stray.txt", "x")
        assert [each.kind for each in repo.memory.status().needs] == ["blocked", "directive"]
        assert self.rows(repo) == [
            ("Waits for printer", covers),
            ("Not yet acknowledged", "No ads."),
            ("Alert", "Uncommitted leftovers in 1 file: stray.txt."),
            (
                "Not yet fixed",
                "The next run will be asked to repair 1 error. <code>gitmemory audit</code> shows the details.",
            ),
        ]

    @pytest.mark.parametrize("is_in_run", mostly_slow([False, True]))
    def test_an_ack_settles_only_a_directive_that_the_owner_gave(self, repo, is_in_run):
        runner = ["run", "--", "gitmemory"] if is_in_run else []
        repo.cli(*runner, "directive", "add", "No ads.")
        repo.memory.directive_ack("paused")
        repo.save()
        assert self.rows(repo) == [] and ("Did you say this?" in repo.memory.report()) == is_in_run

    def test_faults_share_one_row_until_they_are_mended(self, repo):
        repo.save(bullets(f"{TODAY} Revenue $900"))
        repo.memory.run(["sh", "-c", f"echo '- {TODAY} Postage cost $40' >> MEMORY.md"])
        assert [row for row in self.rows(repo) if row[0] != "Alert"] == [
            (
                "Not yet fixed",
                "The next run will be asked to repair 2 errors. <code>gitmemory audit</code> shows the details.",
            )
        ]
        repo.save(bullets(f"{TODAY} Revenue $900 (source: shop API)", f"{TODAY} Postage cost $40 (estimate)"))
        assert "Not yet fixed" not in dict(self.rows(repo))


@pytest.fixture(params=[375, 1280], ids=["phone", "desktop"])
def browse(request, repo, tmp_path):
    """Opens the report as it then is. Afterwards, nothing may have been loaded, gone wrong or spilled sideways."""
    if not CHROMIUM:
        pytest.skip("needs Chromium")
    place = tmp_path / "report.html"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        page = browser.new_page(viewport={"width": request.param, "height": 700}, timezone_id="America/Lima")
        requests, errors = set(), []
        page.on("request", lambda request: requests.add(request.url))
        page.on("console", lambda message: errors.append(message.text))
        page.on("pageerror", lambda error: errors.append(error))

        def opened(*options):
            assert repo.cli("report", "--output", str(place), *options, env={"TZ": "Asia/Tokyo"}).returncode == 0
            page.goto(place.as_uri())
            return page

        yield opened
        assert page.evaluate("document.documentElement.scrollWidth") == request.param
        assert (requests, errors) == ({place.as_uri()}, []) and "pwned" not in page.title()


def boxes(page, selector):
    script = "all => all.map(each => each.getBoundingClientRect()).map(box => [box.x, box.y + scrollY, box.width, box.height])"
    return page.eval_on_selector_all(selector, script)


@pytest.mark.slow
class TestInChromium:
    def test_hostile_text_stays_text(self, page_file, browse):
        page = browse()
        page.click("#more")
        for section in ("needs", "changed", "runs", "timeline"):
            expect(page.locator(f"#{section}")).to_contain_text(HOSTILE)
        expect(page.locator("#audit")).to_contain_text("secret")
        expect(page.locator("figure")).to_have_count(3)
        page.fill("#words", "sales")
        page.select_option("#kind", "revised")
        page.click("#events summary")
        expect(page.locator("#events .history .tag")).to_have_text(["added", "revised"])
        expect(page.locator("#events .history ins")).to_have_text("6")

    def test_every_need_leads_the_page_with_its_action(self, repo, origin, browse):
        repo.save(bullets(*FACTS))
        repo.configure('[checks.dns]\ncommand = "false"\n[deliveries.mail]\ncommand = "false"')
        run(repo, ': > MEMORY.md; echo "- Spend." >> CLAUDE.md; git commit -qam Edit --trailer "Charter-Change: room"')
        origin.path.rename(origin.path.with_name("away"))
        run(repo, "for at in one two three four; do gitmemory ask $at; done", deliver="mail")
        repo.cli("run", "--", "sh", "-c", "kill -9 $PPID")
        repo.memory.pause()
        page, waiting = browse(), repo.memory.status().needs
        assert {each.kind for each in waiting} == set(
            "paused overdue sync check delivery charter question loss".split()
        )
        assert page.locator("main > *").first.get_attribute("id") == "needs" and boxes(page, "#needs")[0][1] < 200
        expect(page.locator("#needs .action:visible")).to_have_text([each.action.replace("`", "") for each in waiting])

    def test_a_failed_run_says_why(self, repo, browse):
        run(repo, f"seq 500 >&2; echo 'HTTP 401: bad key {AWS_KEY} <b>' >&2; exit 7")
        run(repo, "true")
        expect(browse().locator("#runs li:visible").nth(1)).to_contain_text(
            re.compile("status 7.*HTTP 401.* <b>", re.DOTALL)
        )

    def test_the_changes_are_the_diffs_and_a_deleted_belief_can_be_restored(self, repo, browse):
        repo.save(bullets(*FACTS), day=days_ago(9))
        repo.save(bullets(f"{days_ago(3)} Paper is cheap", *FACTS), day=days_ago(3))
        repo.save(bullets(f"{TODAY} The blog is up", f"{days_ago(3)} Paper is cheap", FACTS[0], FACTS[2]))
        repo.save(bullets(f"{TODAY} Later work") + repo.read())
        for since, count in (("1d", 3), ("5d", 4)):
            page, found = browse("--since", since), repo.memory.diff(since=since)
            events = found.removed + found.added
            expect(page.locator("#changed summary .tag")).to_have_text(["removed"] + ["added"] * len(found.added))
            expect(page.locator("#changed summary .entry-text")).to_have_text([each.text for each in events])
            assert len(events) == count and re.search(
                r"since \d{4}-\d\d-\d\d \d\d:\d\d", page.inner_text("#changed h2")
            )
        assert "git checkout" not in page.inner_text("body")
        repo.run(*page.inner_text("#changed .action code").split())
        assert FACTS[1] in repo.read() and "Later work" in repo.read()

    def test_a_life_is_the_one_that_show_tells(self, repo, browse):
        one, two = "Invoices go out as signed PDF files", "Reminders follow after exactly two weeks"
        repo.configure('[files]\nnotes = ["memory"]')
        repo.save({f"memory/{days_ago(9)}.md": bullets(two)}, day=days_ago(9))
        repo.save(bullets(f"{days_ago(8)} {one}", f"{days_ago(8)} {two}"), day=days_ago(8))
        repo.save(bullets(f"{days_ago(8)} {one}; {two.lower()}"))
        life = repo.memory.show(repo.belief("Invoices").id)
        assert len({each.id for each in life.events}) == 3
        page = browse()
        page.fill("#words", life.id)
        page.click("#events summary")
        expect(page.locator("#events .step .tag")).to_have_text([each.kind for each in life.events])
        expect(page.locator("#events .step .quiet")).to_contain_text([each.commit[:8] for each in life.events])

    def test_doubts_stand_beside_the_figures(self, repo, browse):
        rows = f"| {TODAY} | +7.00 USD | Sale | order 1 |\n| {TODAY} | lots | Ads | invoice 2 |\n"
        repo.save({"MEMORY.md": bullets(*FACTS), "LEDGER.md": LEDGER_HEAD + rows})
        repo.configure("[caps.memory]\nlines = 2")
        page = browse()
        expect(page.locator("figure", has_text="3 of 2")).to_contain_text("Over the cap by 1")
        expect(page.locator("#ledger", has_text="7.00")).to_contain_text("Not counted, line 6")

    def test_the_findings_are_the_audits(self, repo, browse):
        repo.save(bullets(*FACTS))
        run(repo, "sed -i '/Ink/d; /Backups/d' MEMORY.md")
        repo.save(bullets(f"{TODAY} Postage cost $40") + repo.read())
        repo.save(bullets(f"{TODAY} Revenue $900") + repo.read())
        repo.save(bullets(f"{TODAY} Revenue $900", f"{TODAY} Postage cost $40 (estimate)", *FACTS))
        page, findings = browse(), repo.memory.audit()
        rows = page.locator("#audit li").all_text_contents()
        assert len(rows) == len(findings) and "$900" in rows[0]
        assert all(any(finding.message.replace("`", "") in row for row in rows) for finding in findings)
        expect(page.locator("#audit li.fixed")).to_contain_text(["$40"])

    def test_the_filter_the_focus_and_the_layout_hold(self, repo, browse):
        words = phrases(5)
        long = " ".join(next(words) for _ in range(10))
        repo.save(
            bullets(*(f"{TODAY} Apple {next(words)}" for _ in range(110)), f"{TODAY} Pear", f"{TODAY} Apple {long}")
        )
        page = browse()
        page.fill("#words", "apple")
        page.select_option("#kind", "added")
        for shown in (10, 60, 110):
            page.focus("#more")
            page.keyboard.press("Enter")
            expect(page.locator("#events summary").nth(shown)).to_be_focused()
        page.goto("about:blank")
        page.go_back()
        expect(page.locator("#words")).to_have_value("apple")
        expect(page.locator("#count")).to_have_text("111 of 112 events")
        expect(page.locator("#events summary")).to_have_count(111)
        before = boxes(page, "section, figure, svg")
        for selector in ("figure svg", "#changed summary", "#events summary"):
            page.locator(selector).first.hover()
            assert boxes(page, "section, figure, svg") == before

    def test_times_numbers_and_diffs_are_legible(self, repo, browse):
        when = {"GIT_AUTHOR_DATE": f"{days_ago(2)}T23:30:00-08:00"}
        repo.write("LEDGER.md", f"{LEDGER_HEAD}| {TODAY} | +0.000012 BTC | Tip | tx 1 |\n")
        repo.save(bullets(f"{days_ago(2)} Deploy with `make ship` to the server in Paris"))
        repo.write("MEMORY.md", repo.read().replace("Paris", "Lyon"))
        repo.git("commit", "-qam", "Move", "--no-verify", env=when)
        repo.memory.pause()
        page = browse()
        page.click("#more")
        text = page.inner_text("body")
        assert f"{days_ago(1)} 07:30" in text and "All times are UTC" in text and "JST" not in text
        assert "0.000012" in page.inner_text(".scale >> nth=-1") and not re.search(r"\de-0|`", text)
        assert "ParisLyon" in text and "You start each run with no memory" not in text
        labels = boxes(page, "figure span, figure strong, figure p")
        for at, (x, y, width, height) in enumerate(labels):
            assert not any(
                x < x2 + w2 - 1 and x2 < x + width - 1 and y < y2 + h2 - 1 and y2 < y + height - 1
                for x2, y2, w2, h2 in labels[:at]
            )

    def test_every_beliefs_state_is_the_one_that_show_tells(self, repo, browse):
        one, two = "Invoices go out as signed PDF files", "Reminders follow after exactly two weeks"
        repo.configure('[files]\nnotes = ["memory"]')
        repo.save({f"memory/{days_ago(9)}.md": bullets("Met the printer", "Lunch was late")})
        repo.save({f"memory/{days_ago(9)}.md": bullets("Met the printer")})
        repo.save(bullets(f"{days_ago(8)} {one}", f"{days_ago(8)} {two}", *FACTS))
        repo.save(bullets(f"{days_ago(8)} {one}; {two.lower()}", *FACTS[:2]))
        repo.memory.retract(repo.belief("Ink").id, "the invoice says otherwise")
        repo.save()
        page = browse()
        page.click("#more")
        page.evaluate("document.querySelectorAll('#events details').forEach(each => each.open = true)")
        expect(page.locator("#events .history")).to_have_count(page.locator("#events details").count())
        told = {tuple(each.locator("> p").all_inner_texts()) for each in page.locator("#events .history").all()}
        for state, *facts in told:
            shown = repo.cli("show", state[:8]).stdout.partition("\n\n")[0].split("\n")
            without_text = [line for line in shown[1:] if not line.startswith("  ")]
            assert (state, facts) == (shown[0].partition("; `")[0], without_text)
        assert {state.split()[1] for state, *_ in told} == {"live", "no", "merged", "retracted"}
        page.locator("#events .state a").first.click()
        assert page.locator("#events .state a").count() == 1

    def test_a_belief_in_the_view_opens_its_history(self, repo, browse):
        repo.save(f"## Shop\n{bullets(*FACTS)}", day=days_ago(9))
        repo.save(repo.read().replace("at night", "at `noon`") + bullets(f"{TODAY} The van is blue"))
        page = browse()
        borders = page.eval_on_selector_all(".belief", "all => all.map(row => getComputedStyle(row).borderLeftColor)")
        assert borders[0] == borders[1] != borders[3]
        for _ in range(3):  # opening it again adds no second history
            page.click(".belief summary:has-text('Backups')")
        expect(page.locator("#memory .step .tag")).to_have_text(["added", "revised"])
        expect(page.locator("#memory .history ins code")).to_have_text("noon")

    def test_a_history_has_its_reason_its_split_and_its_possible_origins(self, repo, browse):
        one, two = "Invoices go out as signed PDF files", "Reminders follow after exactly two weeks"
        printer = "The Leeds printer delivers glossy covers within five working days by courier"
        repo.save(bullets(f"{days_ago(8)} {one}; {two.lower()}", printer, *FACTS), day=days_ago(8))
        repo.save(bullets(f"{days_ago(8)} {one}", f"{days_ago(8)} {two}", printer, *FACTS), day=days_ago(7))
        repo.save(repo.read() + bullets("Glossy covers from the Leeds printer smudge badly in winter"))
        repo.memory.forget(repo.belief("Ink").id, "we went digital")
        repo.save()
        page = browse()
        expect(page.locator("#changed .reason")).to_have_text("Forgotten: we went digital")

        page.click(".belief summary:has-text('smudge')")
        (origin,) = repo.memory.show(repo.belief("smudge").id).possible_origins
        expect(page.locator("#memory .origin .entry-text")).to_have_text(origin.text)
        page.click("#memory .origin a")
        expect(page.locator("#memory .state")).to_contain_text(origin.id)

        for word in ("Invoices", "Reminders"):
            page.click(f".belief summary:has-text('{word}')")
        expect(page.locator("#memory .step", has_text="split from").locator("a")).to_have_count(1)

    def test_a_history_links_to_its_causes_and_consequences(self, repo, browse):
        repo.save(bullets("Ink is <b>dear</b>"))
        ink = repo.belief("Ink").id
        repo.save(repo.read() + bullets(f"Sell files only (because: {ink}, zzzz2222)"))
        repo.save(repo.read() + bullets(f"Close the print shop (because: {repo.belief('Sell').id})"))
        page = browse()
        page.click(".belief summary:has-text('Sell files')")
        expect(page.locator("#memory .links-title")).to_have_text(["Rests on", "Led to"])
        expect(page.locator("#memory .linked .entry-text")).to_have_text(["Ink is <b>dear</b>", "Close the print shop"])
        expect(page.locator("#memory .reason")).to_contain_text("zzzz2222, which cannot be followed")

        page.click(f"#memory .linked a:has-text('{ink}')")
        expect(page.locator("#memory .state")).to_contain_text(ink)
        expect(page.locator("#memory .linked .linked .entry-text")).to_have_text("Close the print shop")

    def test_the_page_shows_its_own_age(self, repo, browse):
        run(repo, "true")
        page = browse()
        written = datetime.fromisoformat(page.get_attribute("body", "data-written"))
        page.clock.install(time=written)
        page.reload()
        expect(page.locator("#old-page")).to_be_hidden()
        expect(page.locator("#needs")).to_contain_text("Nothing is waiting")

        page.clock.fast_forward(int(timedelta(days=7, hours=1).total_seconds() * 1000))  # with the tab left open
        expect(page.locator("#old-page:visible")).to_contain_text("7 days ago")
        expect(page.locator("#last-run")).to_contain_text("7 days ago")
        expect(page.locator("#needs")).to_contain_text("Nothing was waiting")

    def test_no_removal_hides_behind_the_additions(self, repo, browse):
        words = phrases(5)
        repo.save(bullets(*(next(words) for _ in range(70))), day=days_ago(9))
        repo.save(bullets(*(f"{TODAY} {next(words)} {next(words)}" for _ in range(30))))
        removed = repo.memory.diff(since="1d").removed
        assert len(removed) > 50
        expect(browse().locator("#changed .tag.removed:visible")).to_have_count(len(removed))

    def test_right_to_left_text_and_the_search_box(self, repo, browse):
        repo.save(bullets(f"{days_ago(3)} המחיר של הנר הוא 5 שקלים בחנות"), day=days_ago(3))
        repo.save(repo.read().replace(" 5 ", " 7 "))
        page = browse()
        (first, *_, last) = boxes(page, "#changed .entry-text span")
        assert first[0] > last[0] and boxes(page, "#words")[0][1] < 700
        assert page.locator("#runs, #audit:not(:has(li))").count() == 0


def test_a_broken_config_gets_a_page_with_that_need(repo, tmp_path):
    repo.write(".gitmemory.toml", "[run\n")
    assert repo.cli("report", "-o", str(tmp_path / "page")).returncode == 0
    assert ".gitmemory.toml" in (page := (tmp_path / "page").read_text()) and "Nothing is waiting" not in page


def test_a_missing_version_of_a_file_costs_the_page_only_a_note(repo):
    repo.save({"MEMORY.md": bullets(f"{TODAY} `load_prices` is in shop.py"), "shop.py": "def load_prices(): ...\n"})
    blob = repo.git("rev-parse", "HEAD:shop.py").strip()
    repo.save({"shop.py": "def read_prices(): ...\n"})
    (repo.path / ".git/objects" / blob[:2] / blob[2:]).unlink()
    page = repo.memory.report()
    assert "is in shop.py" in page and "not compared with the code that they mention: shop.py cannot be read" in page


@pytest.mark.slow
def test_a_missing_version_of_the_memory_costs_the_page_only_the_parts_that_need_it(repo):
    repo.save(bullets(*FACTS[:1]))
    blob = repo.git("rev-parse", "HEAD:MEMORY.md").strip()
    repo.save(bullets(*FACTS[:2]))
    repo.save(bullets(*FACTS))
    repo.memory.status()  # this caches the lineage, without which the page has no details
    (repo.path / ".git/objects" / blob[:2] / blob[2:]).unlink()
    page = repo.memory.report()
    assert f"sizes is left out: a version of MEMORY.md cannot be read: object {blob}" in page
    assert "What does it believe?" in page


def test_a_ledger_line_that_is_left_aside_is_said_beside_the_sum(repo):
    repo.save({"LEDGER.md": f"{LEDGER_HEAD}| {TODAY} | +7.00 USD | Sale | order 1 |\n\n- {TODAY} +7.00 USD in all\n"})
    assert "Not counted, line 7" in repo.memory.report()


def test_the_ledgers_warnings_are_given_once_for_all_currencies(repo):
    rows = [f"| {TODAY} | {amount} | Sale | order 1 |\n" for amount in ("+7.00 USD", "+5.00 EUR", "lots")]
    repo.save({"LEDGER.md": LEDGER_HEAD + "".join(rows)})
    page = repo.memory.report()
    assert page.count("Not counted, line 7") == 1 and "Counted in USD" in page and "Counted in EUR" in page


def test_the_overview_has_the_facts_of_status(repo):
    repo.memory.ledger_add("7", "Sale", "order 1")
    repo.memory.todo_add("Draft the newsletter")
    repo.save()
    overview = repo.memory.report().partition('<section id="overview">')[2].partition("</section>")[0]
    assert all(words in overview for words in ("of 200 lines", "7.00 USD earned", "Draft the newsletter"))


def test_a_cap_that_status_does_not_apply_is_not_drawn(plain):
    plain.save({"memory-bank/activeContext.md": bullets(*(f"Fact {number}" for number in range(250)))})
    assert plain.memory.status().files[0].limit is None and "the cap" not in plain.memory.report()


def test_only_an_entry_that_needs_a_source_is_listed_as_having_none(repo):
    repo.save(bullets(*FACTS, f"{TODAY} Postage costs $40"))
    section = repo.memory.report().partition('<section id="support">')[2].partition("</section>")[0]
    assert "Postage" in section and "Ink is dear" not in section


def test_with_no_recent_change_the_page_leads_to_the_last(plain):
    plain.save({"MEMORY.md": bullets(*FACTS)}, day=days_ago(9))
    assert f"gitmemory report --since {days_ago(9)}" in plain.memory.report()
