"""Snapshots of the index and of commits, scratch branches, merges and hook files."""
