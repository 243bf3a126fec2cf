"""What code decides before any edit: the files, the questions and the checks."""
