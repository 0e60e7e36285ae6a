"""The plain fuzzy cognitive map, which replaces the general model where the data follow it."""
