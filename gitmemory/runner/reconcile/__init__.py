"""Bring git into a state in which a run's work can be committed, whatever the agent did to it.

The agent may have reset, stashed, switched branches or left a merge half done. Nothing here undoes git commands one
by one. Instead, the state before the agent started is compared with the current state, the right commit, index and
files are computed as git trees, and one journalled move puts them in place. Start reading at step.py.
"""
