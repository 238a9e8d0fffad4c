"""The service and the commands, with all the input and output that the core leaves out."""
