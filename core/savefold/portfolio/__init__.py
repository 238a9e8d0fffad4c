"""Totals across proposals and projects, and the plan under a budget."""
