"""Bid tabs and priced bills as they are published: who bid what, and whose prices were agreed."""
