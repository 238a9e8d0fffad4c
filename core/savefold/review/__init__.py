"""Six lenses, the policy gate, and options."""
