"""The files in a memory folder that the charter names are the memory."""

import pytest

FILES = {"memory/RULES.md": "- Buy flour from one mill\n", "memory/LOG.md": "- The flour was late\n"}


def memory_paths(repo):
    return list(dict.fromkeys(belief.path for belief in repo.memory.blame()))


@pytest.mark.parametrize(
    ("charter", "expected"),
    [
        ("Read `memory/RULES.md`, then memory/LOG.md.", ["memory/RULES.md", "memory/LOG.md"]),
        ("Read [the rules](./memory/RULES.md) and memory/GONE.md", ["memory/RULES.md"]),
        ("Read these in `memory/`: **RULES.md**", ["memory/RULES.md"]),
        ("@memory/RULES.md", ["memory/RULES.md"]),
        ("Read memory/*.md first", ["memory/LOG.md", "memory/RULES.md"]),
    ],
)
def test_the_named_files_are_the_memory_and_the_others_are_notes(plain, charter, expected):
    plain.save({"AGENTS.md": f"{charter}\n", **FILES})
    assert memory_paths(plain) == expected
    assert {hit.path for hit in plain.memory.search("flour")} == FILES.keys()


@pytest.mark.parametrize(
    "path", ["docs/RULES.md", "src/memory/DESIGN.md", "memory/README.md", "examples/memory/RULES.md"]
)
def test_other_files_that_the_charter_names_are_not_memory(plain, path):
    plain.save({"CLAUDE.md": f"Read {path}, ../memory/RULES.md and /memory/RULES.md\n", path: "- Buy flour\n"})
    assert "no other memory was recognised" in plain.cli("search", "flour").stderr


def test_a_memory_file_with_a_usual_name_wins(plain):
    plain.save({"CLAUDE.md": "Read memory/RULES.md\n", "MEMORY.md": "- Open at six\n", **FILES})
    assert memory_paths(plain) == ["MEMORY.md"]


def test_init_keeps_the_named_files_as_the_memory(plain):
    plain.save({"CLAUDE.md": "Read .agent/memory/RULES.md\n", ".agent/memory/RULES.md": "- Buy flour\n"})
    plain.memory.init()
    plain.save({"CLAUDE.md": "Be brief\n"})
    assert memory_paths(plain) == [".agent/memory/RULES.md"]


def test_history_that_passed_audit_still_passes(plain):
    plain.save({"CLAUDE.md": "Read memory/RULES.md\n", **FILES})
    plain.save({"memory/RULES.md": "<<<<<<< HEAD\n- Buy rye\n=======\n- Buy spelt\n>>>>>>> topic\n"})
    done = plain.cli("audit")
    assert done.returncode == 0 and "warning[banned-text]" in done.stdout
