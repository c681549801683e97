"""Which changes of a run's wait for the owner."""

import json

import pytest
from scripted_runs import COMMIT, RAISE, proposed
from support import DISCLOSED, GITHUB_TOKEN, mostly_slow, needs, run

from gitmemory import UsageError

WORKFLOW = "on: [push]\njobs:\n  audit:\n    steps:\n      - uses: OWNER/gitmemory@main\n"


def schedule(cron, prompt, by="agent"):
    return f"---\ncron: '{cron}'\nby: {by}\n---\n{prompt}\n"


class TestTheGuards:
    @pytest.mark.parametrize(
        "script",
        mostly_slow(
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
            ]
        ),
    )
    @pytest.mark.parametrize("ending", mostly_slow(["true", COMMIT]))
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

    @pytest.mark.slow
    def test_a_pull_request_may_change_them(self, limited, origin):
        run(limited, f"git switch -qc more && {RAISE} && {COMMIT} && git push -q origin more")
        assert "500" in origin.git("show", "more:.gitmemory.toml") and limited.memory.budget().limit == 5

    @pytest.mark.slow
    def test_a_setting_with_a_secret_is_undone_and_not_published(self, repo, origin):
        need = proposed(repo, f"echo '{json.dumps({'token': GITHUB_TOKEN})}' > .mcp.json")
        assert not (repo.path / ".mcp.json").exists() and GITHUB_TOKEN not in origin.objects + need.text

    def test_a_run_cannot_uninstall(self, repo):
        assert "only the owner" in run(repo, "gitmemory uninstall").errors


class TestSchedules:
    @pytest.mark.parametrize(
        ("cron", "prompt", "why"),
        mostly_slow(
            [
                ("* * * * *", "Carry on.", "more often than hourly"),
                ("every 30 minutes", "Carry on.", "more often than hourly"),
                ("0,5 9 * * *", "Carry on.", "more often than hourly"),
                ("0 * * * *", "Every hour, look at the inbox.", "repeats the schedule mail"),
                ("5 * * * *", "Look at the inbox every hour", "repeats the schedule mail"),
                ("0 * * * *", "Every hour, look at the support inbox.", "repeats the schedule mail"),
                ("0 * * * *", "Count the crates.", ""),
                ("@daily", "Look at the stock.", ""),
            ]
        ),
    )
    @pytest.mark.parametrize("is_by_hand", mostly_slow([False, True]))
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

    @pytest.mark.slow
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
