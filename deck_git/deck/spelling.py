"""Finds the name that someone meant, and lists names in a sentence."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

_LONGEST = 80


class Guess(NamedTuple):
    name: str
    certain: bool  # no other name comes close, so a fix may rely on it


def guess(word: str, names: Iterable[str]) -> Guess | None:
    from difflib import SequenceMatcher

    matcher = SequenceMatcher(b=_bare(word))
    scores = []
    for name in names:
        matcher.set_seq1(_bare(name))
        if matcher.real_quick_ratio() >= 0.7 and matcher.quick_ratio() >= 0.7 and (score := matcher.ratio()) >= 0.7:
            scores.append((score, name))
    if not scores:
        return None
    (best, name), *others = sorted(scores, reverse=True)
    margin = best - others[0][0] if others else 1
    return Guess(name, margin > 0 if best == 1 else margin >= 0.08 and _is_slip(_bare(word), _bare(name)))


def _bare(name: str) -> str:
    return name[:_LONGEST].lower().replace("_", "").replace("-", "").strip()


def _is_slip(typed: str, name: str) -> bool:
    """One letter dropped, added or wrong, or two swapped. `unload` is as near to `load`, and means the opposite."""
    while typed and name and typed[0] == name[0]:
        typed, name = typed[1:], name[1:]
    while typed and name and typed[-1] == name[-1]:
        typed, name = typed[:-1], name[:-1]
    return max(len(typed), len(name)) <= 1 or (len(typed) == 2 and typed == name[::-1])


def did_you_mean(word: str, names: Iterable[str]) -> str | None:
    found = guess(word, names)
    return f"did you mean {found.name}?" if found else None


def listed(names: Sequence[str], joiner: str = "and", most: int = 20) -> str:
    """`a, b and c`, or `a, b and 5 more`."""
    words = list(names) if len(names) <= most + 1 else [*names[:most], f"{len(names) - most} more"]
    return f"{', '.join(words[:-1])} {joiner} {words[-1]}" if len(words) > 1 else "".join(words)
