"""Which components or step kinds already do what a request says."""

from deck_git.ask.suggest.items import Item
from deck_git.ask.suggest.ranking import shortlist

__all__ = ["Item", "shortlist"]
