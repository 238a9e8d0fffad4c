"""Verdicts, the promotion decision, and the fold that carries them into later runs."""
