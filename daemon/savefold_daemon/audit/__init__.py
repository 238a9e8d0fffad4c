"""Reads the ledger back: whether it is intact, a proposal's story, and a past run once more."""
