"""The HTML pages: each is one file that loads nothing, and reads well without scripts."""
