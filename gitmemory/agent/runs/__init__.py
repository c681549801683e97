"""What runs leave behind: their records, their events, and the local state of the one that is open."""
