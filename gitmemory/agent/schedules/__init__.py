"""When runs start: schedules and pauses."""
