"""Candidates: judge a tree, and merge only what was judged."""
