"""Stage `dry-run`: what fails, or silently goes wrong, when a workflow runs."""
