"""Findings, runs, effects and plans as text, JSON, annotations, SARIF and Markdown."""
