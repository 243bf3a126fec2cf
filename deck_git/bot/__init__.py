"""Forge events and `/deck` commands, as calls of `ask` and `gate`."""
