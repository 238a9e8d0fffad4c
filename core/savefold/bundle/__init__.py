"""A project's folder as concepts, links and assets."""
