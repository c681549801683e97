"""Read the ledger: the Markdown file in which the agent records the money that came in and went out.

Start with `read_book` in `reading.py`, which turns the file into transactions.
"""
