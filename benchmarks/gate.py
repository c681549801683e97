"""What the gate holds back of ordinary code, and what it catches of made-up keys.

Usage: python benchmarks/gate.py [PACKAGE...]      by default, ten that `scripts/test` installs.

The source of the packages is copied in by a run's agent, so each file is judged as that run's new work.
"""

import importlib.util
import random
import string
import sys
from pathlib import Path

from benchmarks.harness import adopt, scratch, sh
from gitmemory import Memory
from gitmemory.core.text.secrets.scan import Scan, secrets_in

PACKAGES = "pip setuptools mypy numpy cryptography pydantic huggingface_hub mcp pygments playwright".split()
_MIXED, _HEX = string.ascii_letters + string.digits, "0123456789abcdef"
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


def caught():
    """Each key stands in a sentence with no label, so only its form can tell."""
    lines = [f"Tried again with {key}, and it worked." for key in made_up_keys()]
    filtered, whole = sum(bool(secrets_in(line)) for line in lines), sum(Scan().mask(line) != line for line in lines)
    print(f"of {len(lines)} vendors' keys, the commit hook finds {filtered}, and the gate {whole}")


def held_back(folder, packages):
    repo = folder / "agent"
    sh(folder, "git", "init", "-q", "agent")
    adopt(repo)
    places = [Path(importlib.util.find_spec(name).origin).parent for name in packages]
    sources = [
        f"{file}\0" for place in places for file in place.rglob("*") if file.is_file() and not _is_built(file, place)
    ]
    (folder / "sources").write_text("".join(sources))
    result = Memory(repo).run(["sh", "-c", "xargs -0 cp --parents -t . < ../sources"])
    held = sh(repo, "git", "ls-files", "--others", "--exclude-standard").splitlines()
    print(f"{len(held)} of {len(sources):,} files held back: {1000 * len(held) / len(sources):.2f} in 1,000 (target 1)")
    print("\n".join(result.notes))


def _is_built(file, place):
    return file.suffix in (".pyc", ".so", ".a", ".exe") or file.relative_to(place).parts[0] == "driver"


if __name__ == "__main__":
    caught()
    with scratch() as place:
        held_back(place, sys.argv[1:] or PACKAGES)
