"""Which rows of a table are cost lines."""
