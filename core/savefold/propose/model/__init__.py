"""A language model as a proposer, inside hard limits."""
