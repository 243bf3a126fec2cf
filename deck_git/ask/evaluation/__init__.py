"""Attacks the guards with a scripted model, and scores a real model on exercises. The cases are in the YAML files."""
