"""Unattended runs: start the agent, then commit and push its work whatever happens. Start reading at run.py."""
