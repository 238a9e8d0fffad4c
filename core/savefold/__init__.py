"""How savings are found, checked and learnt from. Nothing here does input or output."""

__version__ = "0.1.0"
