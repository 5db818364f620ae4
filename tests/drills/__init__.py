"""What the fault tests and the fault benchmarks share."""
