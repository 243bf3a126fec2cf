"""Deck's language: YAML with positions, step kinds, variables, templates, conditions and runs."""
