"""The ways to spell --because on the command line."""

import pytest


@pytest.fixture
def ids(repo):
    return {"a": repo.memory.add("Cheap products are hidden").id, "b": repo.memory.add("Rivals charge more").id}


def call(repo, ids, line, stdin=""):
    return repo.cli(*[word.format(**ids).replace("_", " ") for word in line.split()], stdin=stdin)


@pytest.mark.parametrize(
    "line",
    [
        "add deploy --because {a} --because {b}",
        "add deploy --because {a},{b}",
        "add deploy --because {a}, {b}",
        "add deploy --because {a}_{b}",
        "add deploy --because {a} {b} --kind decision",
        "add --because={a} {b} deploy",
        "add --because {a} {b} -- deploy",
        "todo add --because {a} {b} --top deploy",
        "todo add --because {a} {b}",
        "todo add --because {a} {b:.5}",
        "ledger add --because {a} {b} -9.00 deploy --source invoice_7",
        "ledger add 1000 --source invoice_7 --because {a} {b} deploy",
    ],
)
def test_each_spelling_gives_the_same_text_and_causes(repo, ids, line):
    done = call(repo, ids, line, stdin="deploy")
    assert "deploy (because: {a}, {b})".format(**ids) in done.stdout, done.stderr
    printed_id = done.stdout.splitlines()[1].removeprefix("id: ")
    assert "deploy" in repo.memory.show(printed_id).text


@pytest.mark.parametrize(
    "line",
    [
        "ask --because {a} zzzz2221",
        "ask --because {a} {b}",
        "ask May --because {a} I go",
        "add Go --because {a} upmarket",
        "ledger add -9.00 --because {a} {b}",
        "todo add deploy --because",
        "todo add deploy --because _",
    ],
)
def test_an_id_is_never_taken_for_text_nor_a_word_for_an_id(repo, ids, line):
    before = repo.git("diff")
    assert call(repo, ids, line).returncode == 2
    assert repo.git("diff") == before


def test_because_and_replaces_each_keep_their_own_ids(repo, ids):
    ids |= {"c": repo.memory.add("The van is blue").id, "d": repo.memory.add("Its doors are grey").id}
    done = call(repo, ids, "add Repainted --because {a} {b} --replaces {c} {d}")
    assert "Repainted (because: {a}, {b})".format(**ids) in done.stdout
    assert "blue" not in repo.read("MEMORY.md") and "grey" not in repo.read("MEMORY.md")
