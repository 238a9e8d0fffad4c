"""Tables and documents to cost lines: extract, normalise, resolve."""
