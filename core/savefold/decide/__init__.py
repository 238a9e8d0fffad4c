"""Verdicts, where each proposal stands, and promotion."""
