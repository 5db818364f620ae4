"""One SPADE agent per role."""
