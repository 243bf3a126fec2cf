"""A step's `when`: CEL as Deck compiles and runs it, with values that only the site knows."""

from functools import lru_cache

from deck_git.deck.condition import cel
from deck_git.deck.condition.evaluation import Evaluation, Scope
from deck_git.deck.condition.prescan import mask_strings, prescan
from deck_git.deck.condition.reads import Comparison, survey
from deck_git.deck.condition.rewriting import rewritten, unwrapped
from deck_git.deck.condition.syntax import Node, parse
from deck_git.deck.expression import ROOTS, ExpressionError, Read, brief
from deck_git.deck.values import Value

__all__ = ["Comparison", "Condition", "compile_condition"]

_MAX_LENGTH = 100_000  # CEL's own limit
_MAX_REWRITTEN = 4096  # rewriting takes quadratic time at worst


class Condition:
    """`reads` are the only values that the result depends on."""

    def __init__(self, text: str, tree: Node | None) -> None:
        self._text = text
        self._tree = tree
        found = list(survey(tree)) if tree else []
        self.reads = tuple(item for item in found if isinstance(item, Read))
        self.comparisons = tuple(item for item in found if isinstance(item, Comparison))

    def evaluate(self, data: dict[str, Value]) -> bool | None:
        """Whether the step runs, or None where only the site can tell. Raises ExpressionError where Deck may stop."""
        if self._tree is None:
            return True
        scope: Scope = {root: (data.get(root, {}), (root,)) for root in ROOTS}
        return Evaluation(self._text).truth(self._tree, scope)


@lru_cache(maxsize=65536)
def compile_condition(text: str) -> Condition:
    """Raises ExpressionError where `deck lint` cannot compile the text. A blank condition is true."""
    try:
        return Condition(text, _checked(text) if text.strip() else None)
    except ExpressionError as error:
        if error.rule == "when-syntax" and len(text) <= _MAX_REWRITTEN:
            _advise(error, text)
        raise


def _checked(text: str) -> Node:
    if len(text.strip()) > _MAX_LENGTH:
        raise ExpressionError("when-syntax", f"the condition is longer than {_MAX_LENGTH:,} characters", 0, 1)
    prescan(text)
    tree = parse(text)
    cel.check(text, tree)
    return tree


def _advise(error: ExpressionError, text: str) -> None:
    if (braces := mask_strings(text).find("{{")) >= 0:
        error.message = "a condition is not a template, so it takes no {{ }}"
        error.start, error.end = braces, braces + 2
        error.hint = 'write it bare, as in vars.role == "worker"'
    candidate = rewritten(unwrapped(text))
    try:
        _checked(candidate)
    except ExpressionError:
        return
    error.fix = candidate
    if brief(candidate) == candidate.strip():
        error.hint = f"write {candidate.strip()}"
