"""The agent's command, and what it needs around it if it starts a client that we know."""

from pathlib import Path

import pytest
from support import bullets, run

from gitmemory.agent.clients import CLIENTS, escape_prompt, unescape_answer


def test_a_client_is_asked_for_json_and_one_that_gives_none_is_not_vouched_for(repo, replay, tmp_path):
    done = repo.memory.run([*replay("claude-good", output="Plain.\n"), "-p"])
    assert (tmp_path / "arguments").read_text() == "-p --output-format json\n"
    assert done.output == "Plain.\n" and "gave no JSON result" in done.notes[0]


@pytest.mark.parametrize(
    ("name", "told"),
    [
        ("claude", r"See \@a.txt, mail me@b.org, use $plan for $5"),
        ("codex", r"See \@a.txt, mail me@b.org, use $\plan for $5"),
        ("gemini", r"See \@a.txt, mail me\@b.org, use $plan for $5"),
    ],
)
def test_no_part_of_the_prompt_attaches_a_file(repo, replay, tmp_path, name, told):
    text = "See @a.txt, mail me@b.org, use $plan for $5"
    repo.save({"CLAUDE.md": f"/clear {text}\n", "MEMORY.md": bullets(text), "TODO.md": bullets(f"[ ] {text}")})
    repo.memory.run([*replay(f"{name}-good"), "--bare"], task=text)  # so that Claude Code is given the charter too
    prompt = (tmp_path / "prompt").read_text()
    assert prompt.startswith("\\/clear") and prompt.count(told) == prompt.count("a.txt") >= 4
    assert text in repo.read() and "See \\@a.txt" in repo.memory.brief().text
    assert unescape_answer(escape_prompt(text, [CLIENTS[name]])).strip() == text


@pytest.mark.slow
def test_under_a_client_that_turns_hooks_off_the_repositorys_run_all_the_same(repo, replay):
    repo.write(".git/hooks/post-commit", '#!/bin/sh\n[ -z "$IN_GEMINI" ] || touch ran\n')
    (repo.path / ".git/hooks/post-commit").chmod(0o755)
    its_shell = "export IN_GEMINI=1 GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=core.hooksPath GIT_CONFIG_VALUE_0="
    work = "echo '- no date' >> MEMORY.md; git commit -qam Bad; git checkout -q .; gitmemory add Learned >&2; git commit -qam Good"
    done = repo.memory.run(replay("gemini-good", f"{its_shell}\n{work}"))
    assert "Commit refused" in done.errors and (repo.path / "ran").exists()
    assert repo.git("log", "-1", "--format=%s %(trailers:key=Memory-Run,valueonly)", "HEAD~") == f"Good {done.run}"


def test_an_agent_can_commit_where_git_has_no_identity(repo):
    (Path.home() / ".gitconfig").write_text("[user]\nuseConfigOnly = true\n")
    assert run(repo, "echo draft > draft.txt && git add draft.txt && git commit -qm Draft").outcome == "complete"
