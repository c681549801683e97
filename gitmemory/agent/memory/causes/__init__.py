"""What an entry rests on, and what it led to."""
