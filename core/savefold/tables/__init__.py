"""Bytes to typed cells."""
