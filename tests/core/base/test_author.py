"""Who made a change, from the environment and from a commit's trailers."""

from gitmemory.agent.runs.context import RunContext, share_with_child_processes
from gitmemory.core.base.author import OWNER, Author, author_from_message, current_author
from gitmemory.core.base.names import OPEN_RUN_FOLDER, SYNC_VARIABLE
from gitmemory.core.git.commits import format_commit_message

AGENT = Author(is_agent=True, run="r1", start_commit="abc123", root="agents/ann")


def test_a_message_gives_back_the_author_whose_trailers_it_has():
    for author in (AGENT, OWNER):
        assert author_from_message(format_commit_message("Work", author.trailers)) == author


def test_a_subject_is_no_trailer():
    assert author_from_message("Memory-Run: r1") == OWNER


def test_the_runners_variables_name_the_author(monkeypatch, tmp_path):
    assert current_author(tmp_path) == OWNER
    for name, value in RunContext("r1", "abc123", "mail", "agents/ann").environment.items():
        monkeypatch.setenv(name, value)
    assert current_author(tmp_path) == AGENT
    assert RunContext.from_author(AGENT).delivery == "mail"


def test_the_runner_itself_is_no_agent(monkeypatch, tmp_path):
    monkeypatch.setenv(SYNC_VARIABLE, "1")
    assert current_author(tmp_path) == Author(is_runner=True)


def test_a_session_comes_before_the_variables_until_it_ends(monkeypatch, tmp_path):
    for name, value in RunContext("outer", delivery="mail").environment.items():
        monkeypatch.setenv(name, value)
    (tmp_path / OPEN_RUN_FOLDER).mkdir(parents=True)
    with share_with_child_processes(RunContext.from_author(AGENT), tmp_path):
        assert current_author(tmp_path) == AGENT
        assert RunContext.from_author(AGENT).delivery == ""
    assert current_author(tmp_path).run == "outer"
