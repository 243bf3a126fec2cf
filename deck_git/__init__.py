"""deck-git guards a git repository of Deck workflows."""
