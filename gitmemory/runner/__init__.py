"""Unattended runs: the runner, its backstop, records, conversations and schedules."""
