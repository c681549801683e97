"""Making git fit for a run, whatever state it is found in. `step.py` is the place to start.

Nothing here undoes a git command. What stood before the agent started is compared with what stands now, the commit,
index and files that should stand are worked out as trees, and one move that survives a kill puts them in place.
"""
