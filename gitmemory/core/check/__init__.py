"""The checker that runs the rules on a change. The hooks, `check`, `audit` and the commands that write all use it."""
