"""What goes wrong with one step of a kind when it runs."""
