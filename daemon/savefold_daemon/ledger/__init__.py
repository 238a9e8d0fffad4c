"""The SQLite ledger. All SQL is here."""
