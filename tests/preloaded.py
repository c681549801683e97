"""What the server in forked.py does once."""

from importlib import import_module

from gitmemory.core.text.secrets.rule_set import scan_with_kingfisher

for name in ("cli.main", "integrations.session_hooks", "core.check.audit", "runner.tick", "agent.report.page"):
    import_module(f"gitmemory.{name}")
list(scan_with_kingfisher("nothing"))
