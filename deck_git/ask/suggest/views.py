"""Suggestions for a terminal and for a program."""

from collections.abc import Iterator

from deck_git.ask.suggest.curation import State, Suggestions
from deck_git.ask.suggest.items import Item
from deck_git.ask.suggest.replies import Card, Question
from deck_git.report.terminal import Style, one_line, paint

IN_FULL = 5


def as_data(suggestions: Suggestions) -> dict[str, object]:
    cards = {card.id: card for card in suggestions.cards}
    return {
        "state": suggestions.state,
        "items": [_item_data(item, cards.get(item.id)) for item in suggestions.items],
        "question": suggestions.question and suggestions.question.model_dump(),
        "notice": suggestions.notice,
    }


def _item_data(item: Item, card: Card | None) -> dict[str, object]:
    return {
        "id": item.id,
        "type": item.type,
        "summary": item.summary,
        "roles": item.roles,
        "families": item.families,
        "sentence": card and card.sentence,
        "evidence": card.evidence if card else [],
        "unknown": item.unknown,
    }


def as_text(suggestions: Suggestions, colour: bool) -> str:
    cards = {card.id: card for card in suggestions.cards}
    shown = max(IN_FULL, len(cards)) if suggestions.state is not State.QUESTION else 0
    blocks = ["\n".join(_item_lines(item, cards.get(item.id), colour)) for item in suggestions.items[:shown]]
    if rest := suggestions.items[shown:]:
        blocks.append(f"{'Also' if shown else 'So far'}: {one_line(', '.join(item.id for item in rest))}")
    if suggestions.question:
        blocks.append(_question_text(suggestions.question))
    return "\n\n".join(filter(None, (*blocks, suggestions.notice)))


def _question_text(question: Question) -> str:
    options = (f"  {number}. {one_line(option)}" for number, option in enumerate(question.options, 1))
    return "\n".join((one_line(question.question), *options))


def _item_lines(item: Item, card: Card | None, colour: bool) -> Iterator[str]:
    only = [f"{names[0]} only" for names in (item.roles, item.families) if len(names) == 1]
    yield f"{paint(one_line(item.id), Style.BOLD, colour)}  ({', '.join((item.type, *only))})"
    lines = [card.sentence, *(f"evidence: {fact}" for fact in card.evidence)] if card else [item.summary]
    lines += [f"unknown: {'; '.join(item.unknown)}"] if item.unknown else []
    yield from (f"   {one_line(line)}" for line in lines)
