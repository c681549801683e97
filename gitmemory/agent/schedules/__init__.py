"""Control when the agent runs: cron-style schedules, and pausing."""
