"""Experiments: sweeps over methods, settings and seeds, and their reports."""
