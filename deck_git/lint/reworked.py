"""Finds what templates make of secrets: a slice of one, or its hex, is as secret, and no mask would know it.

A template that reads a secret is rendered again with another value in its place. What then differs came from it.
"""

from collections.abc import Iterator
from contextlib import suppress

from deck_git.deck.expression import ExpressionError
from deck_git.deck.scope import Scope
from deck_git.deck.template import parse
from deck_git.deck.values import Path, Value, follow, leaves
from deck_git.deck.walk import DryRun
from deck_git.masking import Masker, in_context, is_common, is_placed, is_secret_name


def reworked_secrets(dry_run: DryRun, masker: Masker) -> Iterator[str]:
    """Also gives a secret that is too common to hide everywhere, with the text that a template puts around it."""
    variables = dry_run.workspace.variables
    if not variables.readable:
        return
    layers = (variables.shared, *variables.own, *(walk.scope.overlay for walk in dry_run.walks))
    holders = {
        name
        for layer in layers
        for name, value in layer.items()
        if any(_is_secret(path, leaf, masker) for path, leaf in leaves(value, (name,)))
    }
    for rendered in dry_run.rendered:
        for (path, text), (_, outcome) in zip(rendered.step.templates, rendered.fields, strict=True):
            names = {name for read in outcome.reads for name in holders if read[:2] in ((), ("vars",), ("vars", name))}
            if names:
                found = _in_field(rendered.visits[0].walk.scope, text, outcome.reads, names, masker)
                # Under a secret name it is hidden already, and a user name that equals it must not be.
                yield from (each for each in found if not (is_secret_name(str(path[-1])) and is_placed(each)))


def _is_secret(path: Path, leaf: Value, masker: Masker) -> bool:
    return type(leaf) in (str, int) and (str(leaf) in masker.known or any(is_secret_name(str(key)) for key in path))


def _in_field(scope: Scope, text: str, reads: tuple[Path, ...], names: set[str], masker: Masker) -> Iterator[str]:
    reader = scope.reader(reads)
    for _, target in scope.groups(reads):
        data, swaps = reader(target), dict[str, str]()
        real = {name: value for name, value in data["vars"].items() if name in names}
        decoy = data | {"vars": data["vars"] | _swapped(real, masker.mask_value(real), swaps)}
        # Deck renders a variable's own template where that variable is a whole value.
        inner = (leaf for read in reads for _, leaf in leaves(follow(data, read)[1]) if type(leaf) is str)
        for source in {text, *(leaf for leaf in inner if "{{" in leaf)}:
            with suppress(ExpressionError):
                template = parse(source)
                yield from _differing(source, template.pieces(data), set(template.pieces(decoy)), swaps)


def _swapped(value: Value, masked: Value, swaps: dict[str, str]) -> Value:
    """With another value of the same type and length for each that the mask hides. These are noted in `swaps`."""
    if type(value) is dict:
        return {key: _swapped(child, masked[key], swaps) for key, child in value.items()}
    if type(value) is list:
        return [_swapped(*pair, swaps) for pair in zip(value, masked, strict=True)]
    if value == masked or type(value) not in (str, int):
        return value
    other = value ^ 1 if type(value) is int else "".join(chr(ord(character) ^ 1) for character in value)
    swaps[str(value)] = str(other)
    return other


def _differing(source: str, pieces: list[str], innocent: set[str], swaps: dict[str, str]) -> Iterator[str]:
    text, end = "".join(pieces), 0
    for piece in pieces:
        start, end = end, end + len(piece)
        if piece in innocent or (piece in source and piece not in swaps) or piece in ("true", "false"):
            continue
        held, swapped = [secret for secret in swaps if secret in piece], piece
        for secret in held:
            swapped = swapped.replace(secret, swaps[secret])
        # A secret that stands there as it is written is hidden already, and the rest is for a reviewer to read.
        for secret in filter(is_common, held) if swapped in innocent else [piece]:
            at = text.index(secret, start)
            yield in_context(text, at, at + len(secret)) if is_common(secret) else secret
