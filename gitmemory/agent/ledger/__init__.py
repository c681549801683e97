"""The ledger, a Markdown file of income and expenses: add rows to it, total it, and compare spending with the budget.

The parser is in `core/formats/ledger/`.
"""
