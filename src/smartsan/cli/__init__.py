"""The `smartsan` command. Modules import the heavy parts inside their commands, to start fast."""
