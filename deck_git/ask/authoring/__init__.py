"""A model edits real files in memory. Code owns the scope, the verdict and what is written."""

from deck_git.ask.authoring.task import Authored, Status, author, refine

__all__ = ["Authored", "Status", "author", "refine"]
