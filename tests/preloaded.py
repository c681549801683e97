"""What the server in forked.py does once."""

from importlib import import_module

from gitmemory.text.secrets.rule_set import known_secrets_in

for name in ("cli.main", "cli.sessions", "check.audit", "runner.tick", "status.summary", "status.report.page"):
    import_module(f"gitmemory.{name}")
list(known_secrets_in("nothing"))
