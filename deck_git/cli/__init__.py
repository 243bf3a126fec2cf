"""A module per command. Only this package prints, exits and reads the environment."""
