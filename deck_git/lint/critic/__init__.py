"""Stage `critic`: what runs, but is wrong or unwise."""
