"""Booking transactions, the balance, and the spending against the budget. `formats/ledger/` reads the file."""
