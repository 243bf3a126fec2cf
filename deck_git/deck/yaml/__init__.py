"""YAML as Go reads it, and the cause where a file is not YAML."""
