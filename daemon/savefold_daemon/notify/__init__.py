"""Tells people what waits for them, at the addresses that the setting `notify` names."""
