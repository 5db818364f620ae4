"""The mathematics, with no I/O and no agents."""
