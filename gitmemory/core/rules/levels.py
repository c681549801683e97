"""Decide whether a finding is an error, which blocks a commit, or only a warning. No other module decides that."""

from __future__ import annotations

from dataclasses import replace

from gitmemory.core.base.config import Config
from gitmemory.core.base.model import Finding
from gitmemory.core.rules.change import Severity
from gitmemory.core.rules.rule import Rule


def with_final_level(finding: Finding, rule: Rule, config: Config, is_strict: bool = True) -> Finding:
    """Return the finding with its rule's name filled in, and with its `Severity` replaced by "error" or "warning".

    `is_strict` says whether the finding's file is checked strictly. The caller must skip a rule that is turned off.
    """
    if finding.level == Severity.MINOR:
        level = "warning"
    elif finding.level == Severity.CRITICAL or is_strict or rule.name in config.rules:
        level = rule.level_in(config)
    else:
        level = "warning"
    return replace(finding, rule=rule.name, level=level)


def downgrade_to_warning(finding: Finding, reason: str = "") -> Finding:
    """Turn an error into a warning, for a reason outside the change itself, such as a later commit that waives it."""
    message = f"{finding.message} ({reason})" if reason else finding.message
    return replace(finding, level="warning", message=message)
