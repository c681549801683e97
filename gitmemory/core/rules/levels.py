"""Whether a finding is an error or a warning. Nothing else decides that."""

from __future__ import annotations

from dataclasses import replace

from gitmemory.core.base.config import Config
from gitmemory.core.base.model import Finding
from gitmemory.core.rules.change import Severity
from gitmemory.core.rules.rule import Rule


def settled(finding: Finding, rule: Rule, config: Config, is_strict: bool = True) -> Finding:
    """Return the finding with its rule's name, and with a level in place of its severity.

    `is_strict` is that of the finding's file. The caller leaves out a rule that is off.
    """
    if finding.level == Severity.MILD:
        level = "warning"
    elif finding.level == Severity.GRAVE or is_strict or rule.name in config.rules:
        level = rule.level_in(config)
    else:
        level = "warning"
    return replace(finding, rule=rule.name, level=level)


def excused(finding: Finding, reason: str = "") -> Finding:
    """Return an error as a warning, for a reason that lies outside its change, such as a later waiver."""
    message = f"{finding.message} ({reason})" if reason else finding.message
    return replace(finding, level="warning", message=message)
