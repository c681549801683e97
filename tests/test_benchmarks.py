"""Check that every benchmark imports, and that `python -m benchmarks` lists and runs them."""

import re

from click.testing import CliRunner
from support import ROOT, Repo

from benchmarks.__main__ import NAMES, program
from benchmarks.harness.histories import make_steady_history


def test_every_benchmark_is_listed_on_one_whole_line_and_has_help():
    modules = [file.stem for file in ROOT.glob("benchmarks/[a-z]*.py") if "\ndef main(" in file.read_text()]
    listing = CliRunner().invoke(program, terminal_width=78, catch_exceptions=False)
    assert listing.exit_code == 0
    assert re.findall(r"(?m)^  ([a-z]+)  +\S", listing.output) == sorted(modules)
    assert "..." not in listing.output.partition("Commands:")[2]
    for name in modules:
        assert CliRunner().invoke(program, [name, "--help"]).exit_code == 0


def test_the_figures_name_only_benchmarks_that_exist():
    figures = (ROOT / "docs/figures.md").read_text(encoding="utf-8")
    named = set(re.findall(r"python -m benchmarks ([a-z]+)", figures))
    assert named and named <= set(NAMES)


def test_a_benchmark_is_run_by_its_name_with_its_arguments():
    process = Repo(ROOT).run("python", "-m", "benchmarks", "fuzz", "0.01", "dates")
    assert re.fullmatch(r"dates: [\d,]+ inputs, 0 finds\n", process.stdout), process.stderr


def test_the_seeded_history_stays_the_same(tmp_path):
    """The figures of different releases can be compared only if they were measured on the same history."""
    assert Repo(make_steady_history(tmp_path / "steady", 20)).head == "39c0525b31f3f0de1b76661d442274d624aab29d"
