"""The data that every layer shares: ids, positions, profiles, services, feedback, settings."""
