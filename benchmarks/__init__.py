"""Times whole commands. `make bench` runs it."""
