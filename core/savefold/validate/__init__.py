"""The deterministic check that stands between every proposer and the experts."""
