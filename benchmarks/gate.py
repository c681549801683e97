"""Count what the gate holds back of code, and catches of keys.

A run's agent copies in the source of the PACKAGES, so each file is judged as that run's new work. By default they are
ten that `scripts/test` installs. The keys are made up.
"""

import importlib.util
import random
import string
from pathlib import Path

import click

from benchmarks.harness.scratch import adopt, new_repository, scratch, sh
from gitmemory import Memory
from gitmemory.core.text.secrets.scan import Scan, secrets_in

PACKAGES = "pip setuptools mypy numpy cryptography pydantic huggingface_hub mcp pygments playwright".split()
_MIXED = string.ascii_letters + string.digits
_HEX = "0123456789abcdef"
# The vendors' published forms: a prefix, an alphabet and a length.
FORMS = [
    ("ghp_", _MIXED, 36),
    ("glpat-", _MIXED, 20),
    ("gsk_", _MIXED, 52),
    ("xai-", _MIXED, 80),
    ("pplx-", _MIXED, 48),
    ("r8_", _MIXED, 37),
    ("shpat_", _HEX, 32),
    ("npm_", _MIXED, 36),
    ("lin_api_", _MIXED, 40),
    ("dop_v1_", _HEX, 64),
    ("dp.pt.", _MIXED, 43),
    ("pul-", _HEX, 40),
    ("rubygems_", _HEX, 48),
    ("dapi", _HEX, 32),
    ("nvapi-", _MIXED, 64),
    ("sbp_", _HEX, 40),
    ("apify_api_", _MIXED, 36),
    ("pnu_", _MIXED, 36),
    ("sntryu_", _HEX, 64),
    ("dckr_pat_", _MIXED, 27),
]


def made_up_keys(seed=1):
    rng = random.Random(seed)
    return [prefix + "".join(rng.choices(alphabet, k=length)) for prefix, alphabet, length in FORMS]


def count_caught():
    """Each key is in a sentence with no label, so only its form gives it away."""
    lines = [f"Tried again with {key}, and it worked." for key in made_up_keys()]
    by_hook = sum(bool(secrets_in(line)) for line in lines)
    by_gate = sum(Scan().mask(line) != line for line in lines)
    print(f"of {len(lines)} vendors' keys, the commit hook finds {by_hook}, and the gate {by_gate}")


def count_held_back(folder, packages):
    repo = adopt(new_repository(folder / "agent"))
    sources = []
    for package in packages:
        sources += source_files(package)
    (folder / "sources").write_text("".join(f"{file}\0" for file in sources))
    result = Memory(repo).run(["sh", "-c", "xargs -0 cp --parents -t . < ../sources"])
    held = sh(repo, "git", "ls-files", "--others", "--exclude-standard").splitlines()
    print(f"{len(held)} of {len(sources):,} files held back: {1000 * len(held) / len(sources):.2f} in 1,000 (target 1)")
    print("\n".join(result.notes))


def source_files(package):
    """Yield the files of an installed package, but for those that were built."""
    root = Path(importlib.util.find_spec(package).origin).parent
    for file in root.rglob("*"):
        is_built = file.suffix in (".pyc", ".so", ".a", ".exe") or file.relative_to(root).parts[0] == "driver"
        if file.is_file() and not is_built:
            yield file


@click.command(help=__doc__)
@click.argument("packages", nargs=-1)
def main(packages):
    count_caught()
    with scratch() as folder:
        count_held_back(folder, packages or PACKAGES)
