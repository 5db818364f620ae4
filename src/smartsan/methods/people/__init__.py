"""Whom to trust: link prediction among people."""
