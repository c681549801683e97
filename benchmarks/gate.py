"""Count the secret scan's false alarms and catches.

The gate scans everything that a run pushes, and holds back files that seem to contain a secret. To count false alarms,
an agent copies in the source of the PACKAGES, so that each file is scanned as new work. The default is ten packages
that `scripts/test` installs. To count catches, it scans made-up API keys.
"""

import importlib.util
import random
import string
from pathlib import Path

import click

from benchmarks.harness.scratch import init_gitmemory, make_empty_repository, scratch_folder, sh
from gitmemory import Memory
from gitmemory.core.text.secrets.scan import SecretScanner, find_secrets

PACKAGES = "pip setuptools mypy numpy cryptography pydantic huggingface_hub mcp pygments playwright".split()
_ALPHANUMERIC = string.ascii_letters + string.digits
_HEX = "0123456789abcdef"
_BUILT_SUFFIXES = (".pyc", ".so", ".a", ".exe")
# The key formats that vendors publish, as (prefix, alphabet, length after the prefix).
KEY_FORMATS = [
    ("ghp_", _ALPHANUMERIC, 36),
    ("glpat-", _ALPHANUMERIC, 20),
    ("gsk_", _ALPHANUMERIC, 52),
    ("xai-", _ALPHANUMERIC, 80),
    ("pplx-", _ALPHANUMERIC, 48),
    ("r8_", _ALPHANUMERIC, 37),
    ("shpat_", _HEX, 32),
    ("npm_", _ALPHANUMERIC, 36),
    ("lin_api_", _ALPHANUMERIC, 40),
    ("dop_v1_", _HEX, 64),
    ("dp.pt.", _ALPHANUMERIC, 43),
    ("pul-", _HEX, 40),
    ("rubygems_", _HEX, 48),
    ("dapi", _HEX, 32),
    ("nvapi-", _ALPHANUMERIC, 64),
    ("sbp_", _HEX, 40),
    ("apify_api_", _ALPHANUMERIC, 36),
    ("pnu_", _ALPHANUMERIC, 36),
    ("sntryu_", _HEX, 64),
    ("dckr_pat_", _ALPHANUMERIC, 27),
]


def make_fake_keys(seed=1):
    """Return one random key in each vendor's format."""
    rng = random.Random(seed)
    keys = []
    for prefix, alphabet, length in KEY_FORMATS:
        characters = rng.choices(alphabet, k=length)
        keys.append(prefix + "".join(characters))
    return keys


def print_keys_caught():
    """Print how many of the keys the commit hook and the gate each find."""
    # The sentence has no word such as "password", so a key can be recognized only by its format.
    lines = [f"Tried again with {key}, and it worked." for key in make_fake_keys()]
    by_hook = sum(bool(find_secrets(line)) for line in lines)
    by_gate = sum(SecretScanner().mask(line) != line for line in lines)
    print(f"of {len(lines)} vendors' keys, the commit hook finds {by_hook}, and the gate {by_gate}")


def print_files_held_back(folder, packages):
    repo = init_gitmemory(make_empty_repository(folder / "agent"))
    sources = []
    for package in packages:
        sources += find_source_files(package)
    (folder / "sources").write_text("".join(f"{file}\0" for file in sources))

    result = Memory(repo).run(["sh", "-c", "xargs -0 cp --parents -t . < ../sources"])
    held = sh(repo, "git", "ls-files", "--others", "--exclude-standard").splitlines()
    per_thousand = 1000 * len(held) / len(sources)
    print(f"{len(held)} of {len(sources):,} files held back: {per_thousand:.2f} in 1,000 (target 1)")
    print("\n".join(result.notes))


def find_source_files(package):
    """Yield the files of an installed package, except for compiled files and bundled programs."""
    root = Path(importlib.util.find_spec(package).origin).parent
    for file in root.rglob("*"):
        is_compiled = file.suffix in _BUILT_SUFFIXES
        is_playwright_driver = file.relative_to(root).parts[0] == "driver"
        if file.is_file() and not is_compiled and not is_playwright_driver:
            yield file


@click.command(help=__doc__)
@click.argument("packages", nargs=-1)
def main(packages):
    print_keys_caught()
    with scratch_folder() as folder:
        print_files_held_back(folder, packages or PACKAGES)
