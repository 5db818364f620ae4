"""Tags for a service."""
