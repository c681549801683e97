"""What needs the owner, as one list for `status`, the report, `doctor` and notifications."""
