"""The proposers: rules, people and the model."""
