"""The ledger, and files that are read safely and written whole."""
