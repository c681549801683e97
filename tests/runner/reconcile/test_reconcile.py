"""Whatever the agent does with git: nothing is lost or wrongly published, the next run starts, and it is all told."""

import pytest
from support import AWS_KEY, TODAY, problems, run, told

from benchmarks.simulation import simulate

SALE = 'gitmemory ledger add "+7.00 USD" Poster --source "order g_207"'
TYPED_SALE = f"echo '| {TODAY} | +7.00 USD | Poster | order g_207 |' >> LEDGER.md"
CLASH = """git checkout -qb offer; echo 4 > price.txt; echo risky > risky.txt; git add .; git commit -qm offer
git checkout -q main; echo 6 > price.txt; git commit -qam raise"""


def assert_sound(repo, origin):
    assert (repo.git("branch", "--show-current"), repo.status, problems(repo)) == ("main", "", [])
    assert origin.git("for-each-ref", "--format=%(refname) %(objectname)") == f"refs/heads/main {repo.head}"
    assert [each for each in repo.memory.audit() if each.level == "error"] == []


def is_told(repo):
    return told(repo, "rescue") or "left commits on the branch" in told(repo, "trouble")


def balance(repo):
    return repo.json("ledger")["balances"].get("USD")


@pytest.mark.parametrize(
    "script",
    [
        "git checkout -qb side; @",
        "git checkout -qb side; @; git add .; git commit -qm side",
        "git checkout -qb side; @; git add .; git commit -qm side; git checkout -q main",
        "git checkout -qb side; @; git add .; git commit -qm side; git checkout -q main; git branch -qD side",
        "git checkout -qb side; @; git branch -qD main",
        "git checkout -q --detach; @",
        "git checkout -q --detach; @; git add .; git commit -qm side; git checkout -q main",
        "git checkout -q --orphan side; git rm -qrf .; @",
        "git checkout -qb side; @; git add .; git commit -qm side; git checkout -q --orphan new; git rm -qrf .; git branch -qD side",
        "git branch -m trunk; @",
        "@; git stash -u",
        "@; git add .; git commit -qm side; git reset -q --hard HEAD~",
        "@; git add .; git commit -qm side; git rm -q risky.txt; git commit -q --amend --allow-empty -m other",
        "git checkout -qb side; @; git add .; git commit -qm side; git push -q origin side:main",
    ],
)
def test_work_left_elsewhere_is_kept_and_not_published(repo, origin, script):
    run(repo, script.replace("@", "echo half-built > risky.txt"))
    run(repo, "git gc -q --prune=now")
    assert "half-built" in repo.history("--all") and "half-built" not in origin.history("main")
    assert is_told(repo) and repo.git("stash", "list") == ""
    assert_sound(repo, origin)


def test_a_branch_that_the_agent_merges_is_its_work(repo, origin):
    run(repo, "git checkout -qb side; echo done > work.txt; git add .; git commit -qm work")
    assert run(repo, "git merge -q --no-edit side").notes == [] and origin.git("show", "main:work.txt") == "done"


@pytest.mark.parametrize(
    "script",
    [
        "git merge offer",
        "git rebase offer",
        "git rebase --apply offer",
        "git cherry-pick offer",
        "git merge --squash offer; git rm -qf risky.txt",
        "git revert --no-edit HEAD~",
        "git format-patch -1 --stdout offer | git am -3",
        "git bisect start HEAD HEAD~2",
        "git merge offer; git rm -qf risky.txt; git add .; git commit -qm resolved",
    ],
)
def test_nothing_is_left_open_and_no_marker_is_published(repo, origin, script):
    repo.save({"price.txt": "5\n"})
    run(repo, f"{CLASH}; gitmemory add Learned; {script}")
    published = origin.history("main")
    assert "<<<<<<<" not in published and "risky" not in origin.git("ls-tree", "main") and is_told(repo)
    assert origin.git("show", "main:price.txt") == "6" and "Learned" in origin.git("show", "main:MEMORY.md")
    assert_sound(repo, origin)


@pytest.mark.parametrize(
    "script",
    [
        "git reset -q --hard HEAD~2",
        "git reset -q --hard HEAD~2; git reflog expire --expire=now --all; git gc -q --prune=now",
        "git reset -q --soft HEAD~2; git commit -qm squashed",
        "git reset -q HEAD~2",
        "git revert --no-edit HEAD HEAD~",
        "git rebase -q --onto HEAD~2 HEAD~",
        "git update-ref -d refs/heads/main",
        "git checkout -qB main HEAD~2",
        "git rm -q HUMAN_DIRECTIVE.md LEDGER.md; git commit -qm gone --no-verify",
        "git reset -q --hard HEAD~2; git push -q --force --no-verify",
        "git commit -q --amend -m other; git push -q --force --no-verify",
    ],
)
def test_directives_and_rows_stay_once_each(repo, origin, script):
    repo.memory.directive_add("Close on Sundays.")
    repo.memory.ledger_add("+5.00 USD", "Sticker", "till")
    repo.save()
    repo.git("push", "-q")
    run(repo, f"{script}; echo new > new.txt")
    assert [(each.text.split("\n")[1], each.confirmed) for each in repo.memory.directives()] == [
        ("Close on Sundays.", True)
    ]
    assert balance(repo) == "5.00" and origin.git("show", "main:new.txt") == "new"
    assert_sound(repo, origin)


@pytest.mark.parametrize(
    "script",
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
    ],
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


@pytest.mark.parametrize("source", ["order g_207", "till"])
@pytest.mark.parametrize(
    "undo", ["git commit -qa --amend --no-edit", "git reset -q --soft HEAD~; git commit -qam again"]
)
def test_an_old_row_that_is_rewritten_stays_as_it_was_beside_the_new_one(repo, origin, source, undo):
    repo.memory.ledger_add("+7.00 USD", "Poster", source)
    repo.save()
    repo.git("push", "-q")
    run(
        repo,
        f"sed -i /Poster/s/7.00/9.00/ LEDGER.md; gitmemory ledger add 1 Pin --source 'order g_9'; {undo} --no-verify",
    )
    assert balance(repo) == "8.00"
    assert_sound(repo, origin)


def test_an_amend_of_an_earlier_run_changes_what_it_meant_to(repo):
    run(repo, "gitmemory todo add Draft; echo x > scratch.txt")
    run(repo, "gitmemory todo done Draft; git rm -q scratch.txt; git commit -qa --amend --no-edit")
    assert [each.status for each in repo.memory.todo().items] == ["done"] and not (repo.path / "scratch.txt").exists()


def test_an_entry_that_git_hid_comes_back_and_one_deleted_by_hand_does_not(repo):
    repo.memory.add("5", key="Sales", source="API")
    repo.save()
    run(repo, "gitmemory add 6 --key Sales --source API; gitmemory add 7 --key Sales --source API; git reset -q --hard")
    run(repo, "gitmemory add Mistaken; sed -i /Mistaken/d MEMORY.md")
    assert [each.text for each in repo.memory.blame()] == [f"{TODAY} Sales: 7 (source: API)"]


@pytest.mark.parametrize(
    "then", ["git reset -q --hard HEAD~", "git pull -q --rebase", "git pull -q --rebase; git push -q"]
)
@pytest.mark.parametrize("is_during", [False, True])
def test_a_directive_stays_the_owners(repo, origin, phone, then, is_during):
    direct = "env -u GITMEMORY_RUN gitmemory directive add Stop"
    if not is_during:
        repo.run("sh", "-c", direct)
    race = f"git -C {phone.path} commit -q --allow-empty -m first; git -C {phone.path} push -q"
    run(repo, f"{direct if is_during else 'true'}; {race}; {then}")
    assert [each.confirmed for each in repo.memory.directives()] == [True]
    assert_sound(repo, origin)


def test_a_directive_that_arrives_while_the_agent_is_away_reaches_the_home_branch(repo):
    run(repo, "git checkout -qb side; env -u GITMEMORY_RUN gitmemory directive add Stop")
    assert [each.confirmed for each in repo.memory.directives()] == [True]


def test_the_last_write_wins_through_a_rebase(repo, origin, phone):
    repo.save({"MEMORY.md": f"## State\n- {TODAY} Theme: plain\n"})
    repo.configure('[run]\noverlap = "last-write-wins"')
    repo.git("push", "-q")
    theirs = f"cd {phone.path}; git pull -q; sed -i s/plain/winter/ MEMORY.md; git commit -qam first; git push -q"
    run(repo, f"({theirs}); sed -i s/plain/summer/ MEMORY.md; git commit -qam later; git pull -q --rebase")
    assert origin.git("show", "main:MEMORY.md") == f"## State\n- {TODAY} Theme: summer"


@pytest.mark.parametrize("pull", ["--rebase", "--no-rebase"])
def test_an_agent_that_pulls_has_done_nothing_wrong(repo, origin, phone, pull):
    theirs = f"cd {phone.path}; touch theirs.txt; git add .; git commit -qm first; git push -q"
    run(repo, f"({theirs}); gitmemory add Learned; git commit -qam later; git pull -q {pull}")
    assert told(repo, "rescue") == "" and phone.head in origin.git("rev-list", "main")
    assert_sound(repo, origin)


def test_the_agent_cannot_push_over_what_it_has_not_seen(repo, origin, phone):
    theirs = f"git -C {phone.path} commit -q --allow-empty -m first; git -C {phone.path} push -q"
    result = run(repo, f"{theirs}; git commit -q --allow-empty -m later; git push --force; true")
    assert "would take commits off" in result.errors and phone.head in origin.git("rev-list", "main")


def test_a_secret_committed_past_the_hooks_is_masked_and_holds_up_no_push(repo, origin):
    run(repo, f"echo '- {TODAY} Key {AWS_KEY}' >> MEMORY.md; git commit -qam key --no-verify")
    assert AWS_KEY not in origin.history("main") and "Key [REDACTED]" in repo.read()
    assert_sound(repo, origin)


def test_the_sound_commits_before_an_unfit_one_stay_as_they_are(repo):
    disclosed = "echo More >> CLAUDE.md; git commit -qam charter --trailer 'Charter-Change: asked'; git rev-parse HEAD"
    result = run(repo, f"{disclosed}; git rm -q LEDGER.md; git commit -qm gone --no-verify")
    assert repo.git("rev-parse", "HEAD~") == result.output.strip() and (repo.path / "LEDGER.md").exists()


@pytest.mark.parametrize(
    "damage",
    [
        "echo 'timeout = 5 minutes' >> .gitmemory.toml; git commit -qam tune --no-verify",
        "echo '[run' >> .gitmemory.toml; git commit -qam tune --no-verify; git push -q --no-verify",
        "printf -- '- caf\\351\\n' >> MEMORY.md; git commit -qam note --no-verify",
        "printf -- '- caf\\351\\n' >> TODO.md; git commit -qam note --no-verify; git push -q --no-verify",
        "echo '[' >> .git/config",
        "git config core.bare true",
        "git config core.hooksPath /nowhere",
        "git remote remove origin",
        "git remote set-url --push origin /nowhere",
        "echo junk > .git/HEAD",
        "rm -r .git/hooks",
        "printf '#!/bin/sh\\nexit 1\\n' > .git/hooks/pre-push",
        "printf '#!/bin/sh\\nexit 1\\n' > .git/hooks/reference-transaction; chmod +x .git/hooks/*",
        "git update-index --assume-unchanged MEMORY.md",
    ],
)
def test_the_next_run_starts_after_any_damage(repo, origin, damage):
    run(repo, f"gitmemory add First; {damage}")
    assert run(repo, "gitmemory add Second").outcome == "complete"
    assert all(word in origin.git("show", "main:MEMORY.md") for word in ("First", "Second"))
    assert_sound(repo, origin)


def test_a_dead_run_is_reconciled_by_the_next(repo, origin):
    repo.cli("run", "--", "sh", "-c", f"{SALE}; git checkout -qb side; echo half-built > risky.txt; kill -9 $PPID")
    assert problems(repo) == ["unclosed-run"]
    run(repo, "true")
    assert balance(repo) == "7.00" and "half-built" in repo.history("--glob=refs/gitmemory/rescued")
    assert_sound(repo, origin)


def test_a_run_that_was_left_open_with_no_baseline_is_closed_and_loses_nothing(repo):
    repo.write("work.txt", "the run's")
    fields = '"run": "20260101T000000-000abcd", "started": "2026-01-01T00:00:00.000+00:00", "phase": "agent"'
    repo.write(".git/gitmemory/state/run.json", f'{{{fields}, "deadline": 9e9, "left_alone": {{"draft.txt": "0"}}}}')
    run(repo, "true")
    assert repo.status == "?? work.txt" and "crashed" in repo.read("runs/20260101T000000-000abcd.md")


def test_the_next_brief_says_where_rescued_work_is(repo):
    run(repo, "echo half-built > risky.txt; git stash -uq")
    command = repo.memory.brief().alerts[0].split("`")[1]
    assert repo.run("sh", "-c", command).returncode == 0 and repo.read("risky.txt") == "half-built\n"


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_the_simulation(tmp_path, seed):
    assert simulate(tmp_path, seed, runs=8) == ""
