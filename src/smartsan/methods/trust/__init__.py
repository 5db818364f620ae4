"""Reliability, reputation, trust and the similarity of profiles."""
