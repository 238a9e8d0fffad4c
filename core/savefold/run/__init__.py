"""One run of one project: what goes in, the work in progress, and the packet that comes out."""
