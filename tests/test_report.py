"""The owner's report, in a real browser."""

import html
import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from support import AWS_KEY, TODAY, bullets

HOSTILE = "</script><img src=x onerror=document.title='pwned'> <b>bold</b> {{ name }}"
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")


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
    assert "Nothing is waiting" in plain.memory.report()


class TestWhatNeedsTheOwner:
    def rows(self, repo):
        """Each row's tag, and its text, without a directive's heading."""
        section = repo.memory.report().partition('<section id="needs">')[2].partition("</section>")[0]
        found = re.findall(r'(?s)<li><span class="tag[^>]*>(.*?)</span> (.*?)</li>', section)
        return [(tag, re.sub(r"(?s)^.*— owner\s", "", html.unescape(text))) for tag, text in found]

    def test_blocks_come_first_then_directives_then_alerts_then_faults(self, repo):
        repo.memory.directive_add("Be brief.")
        repo.memory.directive_ack("will do")
        repo.memory.directive_add("No ads.")
        repo.memory.run(["gitmemory", "directive", "add", "Spend it all."])
        shop, printer = "Open a shop (blocked on: ID check; unblocks: owner)", "Print covers (blocked on: paper)"
        repo.save({"TODO.md": bullets("[ ] Draft the newsletter", f"[ ] {shop}", f"[ ] {printer}", "[x] Buy a domain")})
        repo.write("stray.txt", "x")
        assert self.rows(repo) == [
            ("Waits for owner", shop),
            ("Waits for someone", printer),
            ("Not yet acknowledged", "No ads."),
            ("Did you say this?", "Spend it all."),
            ("Alert", "Uncommitted leftovers in 1 file: stray.txt."),
            ("Not yet mended", "The next run will be asked to repair 1 fault; see the audit."),
        ]

    @pytest.mark.parametrize(("is_in_run", "left"), [(False, []), (True, [("Did you say this?", "No ads.")])])
    def test_an_ack_settles_only_a_directive_that_the_owner_gave(self, repo, is_in_run, left):
        runner = ["run", "--", "gitmemory"] if is_in_run else []
        repo.cli(*runner, "directive", "add", "No ads.")
        repo.memory.directive_ack("paused")
        repo.save()
        assert self.rows(repo) == left

    def test_faults_share_one_row_until_they_are_mended(self, repo):
        repo.save(bullets(f"{TODAY} Revenue $900"))
        repo.memory.run(["sh", "-c", f"echo '- {TODAY} Postage cost $40' >> MEMORY.md"])
        assert [row for row in self.rows(repo) if row[0] != "Alert"] == [
            ("Not yet mended", "The next run will be asked to repair 2 faults; see the audit.")
        ]
        repo.save(bullets(f"{TODAY} Revenue $900 (source: shop API)", f"{TODAY} Postage cost $40 (estimate)"))
        assert "Not yet mended" not in dict(self.rows(repo))


@pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")
def test_in_chromium(page_file):
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=CHROMIUM).new_page(viewport={"width": 375, "height": 700})
        requests, errors = [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: errors.append(message.text))
        page.on("pageerror", errors.append)
        page.goto(page_file.as_uri())
        for section, words in {
            "needs": "Waits for owner",
            "changed": "Sales",
            "runs": HOSTILE,
            "audit": "secret",
            "timeline": HOSTILE,
        }.items():
            expect(page.locator(f"#{section}")).to_contain_text(words)
        expect(page.locator("figure")).to_have_count(3)
        page.fill("#words", "sales")
        page.select_option("#kind", "revised")
        page.click("#events summary")
        expect(page.locator("#events .life .tag")).to_have_text(["added", "revised"])
        expect(page.locator("#events .life ins")).to_have_text("6")
        assert page.evaluate("document.documentElement.scrollWidth") == 375
        assert (requests, errors) == ([page_file.as_uri()], []) and "pwned" not in page.title()
