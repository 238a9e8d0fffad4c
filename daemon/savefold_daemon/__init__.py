"""Everything that touches disk, clock, network or terminal."""
