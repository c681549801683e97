"""The ledger's reader: columns, transactions and sums."""
