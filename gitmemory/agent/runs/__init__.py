"""The data about runs: their committed records, their events, and the local state of the run in progress.

A run is one supervised start of the agent. The `runner` package carries it out.
"""
