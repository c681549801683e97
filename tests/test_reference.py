"""The reference and the library page agree with the code."""

import re
import tomllib
from dataclasses import fields, replace

from support import ROOT

import gitmemory
from gitmemory.core.base import names
from gitmemory.core.base.config import DEFAULT_FILES, LATEST_FORMAT, BudgetSettings, Config, RunSettings, parse_config
from gitmemory.core.rules import RULES

REFERENCE = (ROOT / "docs/reference.md").read_text(encoding="utf-8")
LIBRARY = (ROOT / "docs/library.md").read_text(encoding="utf-8")
DEFAULTS, OPTIONAL_TABLES = re.findall(r"(?ms)^```toml\n(.*?)^```", REFERENCE)


def test_the_settings_shown_are_the_defaults():
    config = parse_config(DEFAULTS.encode(), RULES)
    assert {role: paths.named[0] for role, paths in config.files.items() if paths.named} == DEFAULT_FILES
    assert replace(config, files={}) == Config(format=LATEST_FORMAT)


def test_every_setting_is_shown():
    shown = tomllib.loads(OPTIONAL_TABLES) | tomllib.loads(DEFAULTS)
    assert set(shown) == {field.name for field in fields(Config)} - {"default_files", "root"}
    assert set(shown["files"]) == {*DEFAULT_FILES, "notes"}
    assert set(shown["run"]) == set(RunSettings._fields)
    assert set(shown["budget"]) == set(BudgetSettings._fields) - {"currency"}  # the limit includes the currency


def test_the_defaults_that_the_prose_gives():
    config = parse_config(b'summarizer = "cat"\n[budget]\nlimit = "1 USD"\n', RULES)
    assert f"at most {config.summarizer.timeout:g} seconds" in REFERENCE
    assert re.search(rf'per = "{config.budget.per}" +# the default', REFERENCE)


def test_the_environment_variables_shown_exist():
    known = {value for name, value in vars(names).items() if name.endswith("_VARIABLE")}
    assert set(re.findall(r"GITMEMORY_\w+", REFERENCE)) - known == {"GITMEMORY_DEBUG"}


def test_a_usage_line_has_the_options_and_brackets_only_the_optional_ones():
    assert "- `todo block --on WHAT --unblocks WHO ITEM`: Mark an item as blocked.\n" in REFERENCE
    assert "- `report [-o|--output FILE] [--since WHEN]`: " in REFERENCE


def test_the_result_fields_shown_exist():
    page = re.sub(r" \(.*?\)", "", LIBRARY)  # drop the remarks in brackets
    shown = re.findall(r"(?m)(?:^- |\| )`([A-Z]\w+)`[^:\n]*: (?:as `\w+`, with )?([a-z_, ]+)", page)
    assert len(shown) > 40
    public_api = (ROOT / "tests/public_api.txt").read_text(encoding="utf-8")
    for class_name, field_names in shown:
        assert class_name in gitmemory.__all__
        real_names = re.search(rf"(?m)^class {class_name} (.*)", public_api)[1].split()
        assert set(re.findall(r"\w+", field_names)) <= set(real_names), class_name
