"""The report's view of the memory."""

import re

from support import TODAY, bullets, days_ago


def view(repo):
    return repo.memory.report().partition('<section id="memory">')[2].partition("</section>")[0]


def words_of(html):
    return " ".join(re.sub(r"<.*?>", " ", html).split())


def test_the_beliefs_of_blame_are_under_their_headings_with_their_ages(repo):
    repo.save("## Shop\n- Ink is dear\n\n## Rules\n**Never:**\n- Buy ads\n", day=days_ago(40))
    repo.save(repo.read().replace("dear\n", f"dear\n- {TODAY} Postage costs $40\n"))
    html = view(repo)
    ids = [belief.id for belief in repo.memory.blame()]
    ages = ["half-year", "week", "half-year"]
    assert re.findall(r'class="belief age-([\w-]+).*?data-id="(\w+)"', html) == list(zip(ages, ids, strict=True))
    assert re.search(
        rf"Shop Ink is dear {days_ago(40)} .* \$40 no source {TODAY} .* Rules Never: Buy ads", words_of(html)
    )
    assert html.count("no source") == 1


def test_lists_code_and_tables_keep_their_shape(repo):
    item = "- Deploys take 5 minutes.\n  - Build\n    - Test\n  ```\n  if a:\n    b\n  ```\n"
    repo.save(f"{item}\n## Bank\n```\nIBAN  <here>\n```\n\n| Item | Price |\n|---|---|\n| Ink | dear |\n")
    html = view(repo)
    assert "<ul><ul><li>Test</li></ul></ul><div><pre>if a:\n  b</pre>" in html and html.count("if a:") == 1
    assert "<pre>IBAN  &lt;here&gt;</pre>" in html and "Item Ink Price dear" in words_of(html)


def test_a_long_file_is_folded_but_whole(repo):
    repo.save(bullets(*(f"Fact {number}" for number in range(70))))
    first, _, rest = view(repo).partition("Show the other 45 beliefs")
    assert (first.count("data-id"), rest.count("data-id")) == (25, 45)


def test_first_seen_is_in_utc(repo):
    repo.write("MEMORY.md", bullets("Ink is dear"))
    repo.git("commit", "-qam", "Note", "--no-verify", env={"GIT_AUTHOR_DATE": f"{days_ago(3)}T23:30:00-08:00"})
    assert f"<b>{days_ago(2)}</b>" in view(repo) and f"First seen {days_ago(2)}" in repo.memory.report()


def test_with_no_memory_the_page_does_not_say_that_all_is_well(plain):
    assert "Nothing is waiting" not in plain.memory.report() and "data-id" not in view(plain)


def test_the_values_on_one_line_of_a_json_file_are_separate_beliefs(plain):
    plain.save({"memory.json": '{"shop": {"ink": "dear", "van": "blue"}}'})
    assert re.search(r"memory.json 2 beliefs shop .*dear .*blue", words_of(view(plain)))
