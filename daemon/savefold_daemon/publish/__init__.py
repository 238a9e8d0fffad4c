"""Views of the ledger: packets, receipts, promoted files and pages."""
