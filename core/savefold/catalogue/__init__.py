"""Kinds of saving, and the price reference."""
