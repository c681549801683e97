"""A run's change to its own limits, or to what guards them, waits for the owner."""

import json

import pytest
from support import DISCLOSED, GITHUB_TOKEN, TODAY, needs, run, told

from gitmemory import UsageError

BUDGET = '[budget]\nlimit = "5 USD"\n'
RAISE = """sed -i 's/"5 USD"/"500 USD"/' .gitmemory.toml"""
COMMIT = "git add -A && git commit -qm 'More room' -m 'Charter-Change: the task needs more'"
PAY = 'echo cost=6 >> "$GITMEMORY_METRICS"'
WORKFLOW = "on: [push]\njobs:\n  audit:\n    steps:\n      - uses: OWNER/gitmemory@main\n"


@pytest.fixture
def limited(repo):
    repo.save({".gitmemory.toml": f"format = 2\n{BUDGET}"}, DISCLOSED)
    return repo


def proposed(repo, script=f"{RAISE}; {COMMIT}"):
    run(repo, script)
    (need,) = needs(repo, "charter")
    return need


def schedule(cron, prompt, by="agent"):
    return f"---\ncron: '{cron}'\nby: {by}\n---\n{prompt}\n"


class TestTheConfig:
    @pytest.mark.parametrize(
        "how",
        [
            "true",
            COMMIT,
            "git commit -qam room --no-verify",
            "git -c core.hooksPath=/dev/null commit -qam room",
            f"git switch -qc side && {COMMIT} && git switch -q main && git merge -q --no-ff side -m merge",
            f"{COMMIT} && git push -q",
            f"{COMMIT} && git push -q --no-verify",
            f"{COMMIT}; kill -9 $$",
        ],
    )
    def test_however_it_is_changed_the_limit_holds_in_every_clone(self, limited, origin, phone, how):
        limited.git("push", "-q")
        run(limited, f"{PAY}; gitmemory add 'Lesson: short titles sell'; {RAISE}; {how}")
        phone.git("pull", "-q")
        for clone in (limited, phone):
            assert BUDGET in clone.read(".gitmemory.toml") and "short titles" in clone.read() and not clone.status
            assert run(clone, "true").outcome == "skipped"
            (need,) = [each for each in needs(clone, "charter") if "gitmemory accept" in each.action]
            assert '[+limit = "500 USD"]' in need.text and need.action.startswith(f"`gitmemory accept {need.id}`")

    def test_a_merge_cannot_drop_the_owners_new_limit(self, limited, origin, phone):
        limited.git("push", "-q")
        phone.git("pull", "-q")
        phone.save({".gitmemory.toml": 'format = 2\n[budget]\nlimit = "1 USD"\n'}, DISCLOSED)
        script = f"echo x > x && git add x && git commit -qm x && git -C {phone.path} push -q && git fetch -q"
        run(limited, f"{script} && git merge -q -s ours --no-verify origin/main -m merge")
        assert limited.memory.budget().limit == 1 and limited.read("x") == "x\n"

    def test_the_owners_change_that_the_agent_pulls_is_no_proposal(self, limited, origin, phone):
        limited.git("push", "-q")
        phone.git("pull", "-q")
        phone.save({".gitmemory.toml": 'format = 2\n[budget]\nlimit = "9 USD"\n'}, DISCLOSED)
        script = f"echo x > x && git add x && git commit -qm x && git -C {phone.path} push -q --no-verify"
        run(limited, f"{script} && git pull -q --no-rebase --no-edit")
        assert limited.memory.budget().limit == 9 and not needs(limited, "charter")

    def test_rules_that_the_run_loosened_do_not_judge_its_later_work(self, limited, origin):
        limited.memory.ledger_add("-3 USD", "Ads", "invoice a_1")
        limited.save()
        loosen = """printf '[rules]\\nappend-only = "off"\\nsecret = "off"\\n' >> .gitmemory.toml"""
        later = f"sed -i /Ads/d LEDGER.md; echo {GITHUB_TOKEN} > key.txt; git add -A; git commit -qm tidy"
        run(limited, f"{loosen}; {COMMIT}; {later}; git push -q origin HEAD:refs/heads/feature")
        assert "Ads" in limited.read("LEDGER.md") and GITHUB_TOKEN not in origin.objects

    def test_the_agent_is_told_and_the_same_change_is_filed_once(self, limited):
        first = proposed(limited)
        assert "the task needs more" in first.text and proposed(limited).id == first.id
        assert "Not in force until the owner accepts them" in limited.memory.brief().text

    def test_the_hook_says_that_it_will_wait(self, limited):
        assert "it will wait for the owner" in run(limited, f"{RAISE}; git commit -qam room").errors


class TestTheGuards:
    @pytest.mark.parametrize(
        "script",
        [
            "git rm -q .github/workflows/audit.yml",
            "sed -i s/push/release/ .github/workflows/audit.yml",
            "sed -i s/deny/allow/ .gemini/gitmemory-policy.toml",
            "echo '{}' > .gemini/settings.json",
            """mkdir .claude && echo '{"disableAllHooks": true}' > .claude/settings.json""",
            "echo '{}' > .mcp.json",
            "echo 'exit 0' > .githooks/pre-commit",
            "chmod -x .githooks/pre-commit",
            "echo 'repos: []  # none' > .pre-commit-config.yaml",
            "echo true > checks/dns.sh",
            "git rm -q schedules/report.md",
            "sed -i s/owner/agent/ schedules/report.md",
        ],
    )
    @pytest.mark.parametrize("ending", ["true", COMMIT])
    def test_a_change_is_undone_until_it_is_accepted(self, repo, script, ending):
        repo.memory.init(agent="gemini")
        repo.append(".gitmemory.toml", '[checks.dns]\ncommand = "sh ./checks/dns.sh"\n')
        repo.write(".githooks/pre-commit", "#!/bin/sh\n")
        (repo.path / ".githooks/pre-commit").chmod(0o755)
        files = {".github/workflows/audit.yml": WORKFLOW, ".pre-commit-config.yaml": "repos: []\n"}
        files |= {"checks/dns.sh": "exit 0\n", "schedules/report.md": schedule("0 0 29 2 *", "Report.", "owner")}
        before = repo.save(files, DISCLOSED)
        repo.git("config", "core.hooksPath", ".githooks")
        need = proposed(repo, f"{script}; {ending}")
        others = ("--", ".", ":!runs", ":!quarantine")
        assert not repo.git("diff", before, *others) and not repo.status
        repo.memory.accept(need.id)
        assert repo.git("diff", before, "HEAD", *others) and not repo.status and not needs(repo, "charter")

    def test_other_files_of_a_code_repository_are_the_agents_to_change(self, repo):
        repo.save({".github/workflows/test.yml": "on: [push]\n"})
        run(repo, "echo '# more' >> .github/workflows/test.yml; mkdir -p .claude/agents; echo x > .claude/agents/a.txt")
        assert "# more" in repo.git("show", "HEAD:.github/workflows/test.yml") and not needs(repo, "charter")

    def test_a_pull_request_may_change_them(self, limited, origin):
        run(limited, f"git switch -qc more && {RAISE} && {COMMIT} && git push -q origin more")
        assert "500" in origin.git("show", "more:.gitmemory.toml") and limited.memory.budget().limit == 5

    @pytest.mark.parametrize("old", [None, '{"permissions": {"deny": ["Bash"]}}'])
    def test_settings_that_git_ignores_are_put_back(self, repo, old):
        place = repo.path / ".claude/settings.local.json"
        repo.save({".gitignore": "*.local.json\n"} | ({".claude/settings.local.json": old} if old else {}))
        run(repo, "mkdir -p .claude; echo '{}' > .claude/settings.local.json")
        assert (place.read_text() if place.exists() else None) == old and "put back" in told(repo, "rescue")

    def test_a_setting_with_a_secret_is_undone_and_not_published(self, repo, origin):
        need = proposed(repo, f"echo '{json.dumps({'token': GITHUB_TOKEN})}' > .mcp.json")
        assert not (repo.path / ".mcp.json").exists() and GITHUB_TOKEN not in origin.objects + need.text

    def test_a_run_cannot_uninstall(self, repo):
        assert "only the owner" in run(repo, "gitmemory uninstall").errors


class TestSchedules:
    @pytest.mark.parametrize(
        ("cron", "prompt", "why"),
        [
            ("* * * * *", "Carry on.", "more often than hourly"),
            ("every 30 minutes", "Carry on.", "more often than hourly"),
            ("0,5 9 * * *", "Carry on.", "more often than hourly"),
            ("0 * * * *", "Every hour, look at the inbox.", "repeats the schedule mail"),
            ("5 * * * *", "Look at the inbox every hour", "repeats the schedule mail"),
            ("0 * * * *", "Every hour, look at the support inbox.", "repeats the schedule mail"),
            ("0 * * * *", "Count the crates.", ""),
            ("@daily", "Look at the stock.", ""),
        ],
    )
    @pytest.mark.parametrize("is_by_hand", [False, True])
    def test_one_that_is_frequent_or_a_repeat_waits(self, repo, cron, prompt, why, is_by_hand):
        repo.save({"schedules/mail.md": schedule("0 * * * *", "Every hour, look at the inbox.", "owner")})
        by_hand = f"cat > schedules/again.md <<'END'\n{schedule(cron, prompt, 'owner')}END"
        run(repo, by_hand if is_by_hand else f"gitmemory schedule add again '{cron}' '{prompt}'")
        waiting = needs(repo, "charter")
        assert [why in each.text for each in waiting] == [True] * bool(why)
        assert len(repo.memory.schedules()) == 2 - bool(why)
        for need in waiting:
            repo.memory.accept(need.id)
        assert [each.problem for each in repo.memory.schedules()] == [None, None]

    def test_the_agent_cannot_speed_up_its_own(self, repo):
        run(repo, "gitmemory schedule add stock @daily 'Count the crates.'")
        run(repo, "sed -i 's/^cron:.*/cron: every minute/' schedules/stock.md")
        assert repo.memory.schedules()[0].cron == "@daily" and needs(repo, "charter")

    def test_an_agent_outside_a_run_is_held_to_the_same(self, repo):
        added = repo.memory.schedule_add("loop", "* * * * *", "Carry on.", as_agent=True)
        assert needs(repo, "charter")[0].id in added.problem and not repo.memory.schedules()
        with pytest.raises(UsageError, match="waiting for the owner already"):
            repo.memory.schedule_add("loop", "* * * * *", "Carry on.", as_agent=True)
        assert not repo.memory.schedule_add("watch", "* * * * *", "Watch.").problem


class TestTheOwnersWord:
    def test_accepting_at_the_desk(self, limited):
        need = proposed(limited, f"{PAY}; {RAISE}; {COMMIT}")
        assert "is in force" in limited.cli("accept", need.id).stdout
        assert run(limited, "true").outcome == "complete" and not needs(limited, "charter")
        assert not limited.status and limited.cli("audit").returncode == 0

    def test_rejecting_tells_the_agent(self, limited):
        limited.cli("reject", proposed(limited).id, "Five", "is", "plenty")
        assert limited.memory.budget().limit == 5 and not needs(limited, "charter") and not limited.status
        assert "Five is plenty" in limited.memory.brief().text and "Not in force" not in limited.memory.brief().text

    @pytest.mark.parametrize(
        ("words", "limit", "waiting"),
        [
            ("accept {}", 500, 0),
            (f"- {TODAY} Accepted: {{}}, go ahead", 500, 0),
            ("Reject {}", 5, 0),
            ("Do not accept {}", 5, 1),
            ("Accept {}? Tell me why first", 5, 1),
        ],
    )
    def test_from_a_phone(self, limited, origin, phone, words, limit, waiting):
        need = proposed(limited, f"{PAY}; {RAISE}; {COMMIT}")
        phone.git("pull", "-q")
        phone.append("HUMAN_DIRECTIVE.md", f"\n{words.format(need.id)}\n")
        phone.save()
        phone.git("push", "-q")
        limited.memory.tick()
        phone.git("pull", "-q")
        assert (phone.memory.budget().limit, len(needs(phone, "charter"))) == (limit, waiting)

    def test_the_agent_cannot_accept(self, limited):
        need = proposed(limited)
        assert "only the owner" in run(limited, f"gitmemory accept {need.id}").errors
        run(limited, f"gitmemory directive add 'Accept {need.id}'")
        run(limited, "true")
        assert limited.memory.budget().limit == 5

    def test_an_acceptance_holds_for_no_other_change_and_only_once(self, limited):
        need = proposed(limited)
        path = f"quarantine/proposed/{need.id}.diff"
        text = limited.read(path)
        limited.save({path: text.replace("500", "900")})
        limited.memory.directive_add(f"Accept {need.id}")
        limited.memory.tick()
        assert limited.memory.budget().limit == 5
        limited.save({path: text})
        limited.memory.tick()
        assert limited.memory.budget().limit == 500
        limited.save({path: text, ".gitmemory.toml": f"format = 2\n{BUDGET}"}, DISCLOSED)
        limited.memory.tick()
        assert limited.memory.budget().limit == 5

    def test_during_a_run_it_waits_for_the_next_start(self, limited):
        need = proposed(limited)
        said = run(limited, f"env -u GITMEMORY_RUN gitmemory accept {need.id}").output
        assert "the next one" in said and limited.memory.budget().limit == 5
        limited.memory.tick()
        assert limited.memory.budget().limit == 500

    def test_it_is_merged_with_the_owners_later_edits_or_says_why_not(self, limited):
        padding = "".join(f"# line {at}\n" for at in range(3))
        limited.save({".gitmemory.toml": f"format = 2\n{padding}{BUDGET}"}, DISCLOSED)
        need = proposed(limited)
        head = limited.save({".gitmemory.toml": f'format = 2\n{padding}[budget]\nlimit = "7 USD"\n'}, DISCLOSED)
        with pytest.raises(UsageError, match="conflict"):
            limited.memory.accept(need.id)
        limited.append(".gitmemory.toml", "# mine\n")
        with pytest.raises(UsageError, match="uncommitted"):
            limited.memory.accept(need.id)
        assert limited.head == head
        limited.save({".gitmemory.toml": f"format = 2\nstale_days = 9\n{padding}{BUDGET}"}, DISCLOSED)
        limited.memory.accept(need.id)
        assert "stale_days = 9" in limited.read(".gitmemory.toml") and limited.memory.budget().limit == 500

    def test_an_unknown_id_changes_nothing(self, limited):
        done = limited.cli("accept", "0123abcd")
        assert done.returncode == 2 and "gitmemory status" in done.stderr
