"""The simulated city: places, people, mobility, contacts and virtual time."""
