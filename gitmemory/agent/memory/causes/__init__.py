"""What an entry rests on, and what it led to. The links are worked out from the lineage, and never stored."""
