"""What has vanished from the auto memory since a session was last told, and the command that brings it back."""

import shutil

import pytest
from auto_memory import FACTS, index, topic
from support import bullets, phrases


def test_a_deleted_topic_is_told_once_and_comes_back_with_its_line(client):
    before = client.found_with(*FACTS).files
    client.memory.write("deploy.md", None)
    client.memory.write("MEMORY.md", index("tests", "style"))
    told = client.hook("SessionStart", "two")
    assert (
        "deploy.md was deleted" in told and told.count(" restore ") == 1 and client.hook("SessionStart", "three") == ""
    )
    client.obey(told)
    assert client.files == before


@pytest.mark.slow
def test_the_whole_folder_comes_back(client):
    before = client.found_with(*FACTS).files
    shutil.rmtree(client.memory.path)
    client.obey(client.hook("SessionStart", "two"))
    assert {name: sorted(text.split("\n")) for name, text in client.files.items()} == {
        name: sorted(text.split("\n")) for name, text in before.items()
    }


def test_what_is_merged_moved_or_updated_is_no_loss(client):
    client.found_with(*FACTS)
    client.write("tests.md", f"{topic('tests')}\n{FACTS['deploy']}\n")
    client.memory.write("deploy.md", None)
    client.write("style.md", topic("style").replace("short", "very short"))
    client.write("MEMORY.md", index("tests", "style"))
    assert client.hook("SessionStart", "two") == ""


@pytest.mark.slow
def test_what_a_session_wrote_and_then_deleted_is_kept(client):
    client.found_with("tests").write("deploy.md", topic("deploy"))
    client.memory.write("deploy.md", None)
    client.hook("Stop")
    client.obey(client.hook("SessionStart", "two"))
    assert client.files["deploy.md"] == topic("deploy")


@pytest.mark.slow
def test_what_one_session_forgets_and_replaces_is_no_loss(client):
    words = phrases(0)
    client.memory.write("shop.md", bullets(*(next(words) for _ in range(9))))
    client.found_with("tests")
    replaced, *forgotten = [belief.id for belief in client.memory.memory.blame("shop.md")]
    client.memory.memory.add(next(words), replaces=replaced)
    for name in forgotten:
        client.write("shop.md", client.memory.read("shop.md"))
        client.memory.memory.forget(name)
    client.write("shop.md", client.memory.read("shop.md"))
    assert len(client.subjects) == 2 and client.hook("SessionStart", "two") == ""
    assert [belief.id for belief in client.memory.memory.blame("shop.md")] == [replaced]


@pytest.mark.slow
def test_a_session_that_overwrites_anothers_line_loses_nothing(client):
    client.found_with("tests")
    for session, name in (("one", "deploy"), ("two", "style")):
        client.write(f"{name}.md", topic(name), session)
        client.write("MEMORY.md", index("tests", name), session)
    client.obey(client.hook("SessionStart", "three"))
    assert sorted(client.files["MEMORY.md"].splitlines()) == sorted(index(*FACTS).splitlines())
    client.write("more.md", "One more thing.\n", "two")
    assert client.hook("SessionStart", "four") == ""
