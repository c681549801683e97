"""The owner publishes a file that was held back."""

import pytest

from gitmemory import UsageError
from gitmemory.agent.runs.publish import publish
from gitmemory.core.store.store import Store


@pytest.fixture(autouse=True)
def files(plain):
    plain.save("- One\n")
    plain.write("dump.sql", "data")
    plain.write("other.txt", "private")


def test_only_the_named_file_is_committed_with_a_trailer(plain, repository):
    assert publish(Store(repository), ["dump.sql"]) == plain.head
    assert plain.git("log", "-1", "--format=%(trailers)") == "Memory-Publish: dump.sql"
    assert plain.status == "?? other.txt"


@pytest.mark.parametrize(
    ("paths", "why"),
    [([], "name the files"), (["dump.sql", "gone"], "does not exist"), (["MEMORY.md"], "is already committed")],
)
def test_nothing_is_published_unless_every_file_can_be(plain, repository, paths, why):
    head = plain.head
    with pytest.raises(UsageError, match=why):
        publish(Store(repository), paths)
    assert plain.head == head


def test_a_run_cannot_publish(repository, monkeypatch):
    monkeypatch.setenv("GITMEMORY_RUN", "r1")
    with pytest.raises(UsageError, match="only the owner"):
        publish(Store(repository), ["dump.sql"])
