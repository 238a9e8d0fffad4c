"""Files that arrive month after month, as one baseline."""
