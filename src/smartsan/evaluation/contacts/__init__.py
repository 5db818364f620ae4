"""The testbed for device methods: replay contacts, and question the devices as they learn."""
