"""What the server in forked.py does once."""

from importlib import import_module

from gitmemory.core.text.secrets.rule_set import known_secrets_in

for name in ("cli.main", "integrations.session_hooks", "core.check.audit", "runner.tick", "agent.report.page"):
    import_module(f"gitmemory.{name}")
list(known_secrets_in("nothing"))
