"""The paid step: what it may cost, when it is due, and its passage through the ledger."""
