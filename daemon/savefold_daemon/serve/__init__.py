"""The outbox over HTTP, on loopback. Nothing here writes: the inbox is the only way to decide."""
