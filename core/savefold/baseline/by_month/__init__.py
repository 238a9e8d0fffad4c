"""Tables with a column for each month, which are read as dated lines."""
