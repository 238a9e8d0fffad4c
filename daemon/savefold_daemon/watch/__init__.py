"""The reconciler, and what wakes and feeds it."""
