"""The bridge from an MQTT broker to a society's objects."""
