"""A module for each family of methods, holding only its `METHODS`."""
