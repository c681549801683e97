"""What the real agent clients printed. scripts/test-clients records it."""

import json
from pathlib import Path

RECORDED = Path(__file__).parent / "agent/clients/recorded"


def recorded(name):
    kept = json.loads((RECORDED / f"{name}.json").read_text())
    return kept | {part: "\n".join(kept[part]) + "\n" for part in ("output", "errors")}
