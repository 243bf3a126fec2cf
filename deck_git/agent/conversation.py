"""The one door to the model: whatever joins a conversation is masked, made visible and marked on its way in."""

import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from deck_git.agent.completion import Call, Completion
from deck_git.agent.schema import with_strings
from deck_git.agent.untrusted import BLOCK_RULES, Block, marked

Message = dict[str, Any]

_BYTES_PER_TOKEN = 3
_LONG = 400
_DROPPED = "(dropped to save room; call a tool again if you need it)"


class Conversation:
    """`log` keeps every message whole, for the transcript. What is sent gets trimmed."""

    def __init__(self, clean: Callable[[str], str], context_tokens: int) -> None:
        self.log: list[Message] = []
        self._sent: list[Message] = []
        self._clean = clean
        self._room = context_tokens * _BYTES_PER_TOKEN
        self._ids: set[str] = set()

    def open(self, instructions: str, blocks: Sequence[Block]) -> None:
        self._add({"role": "system", "content": f"{self._clean(instructions).strip()}\n\n{BLOCK_RULES}"})
        self.say("", blocks)

    def say(self, words: str, blocks: Sequence[Block] = ()) -> None:
        self._add({"role": "user", "content": self._content(words, blocks)})

    def hear(self, completion: Completion) -> list[Call]:
        """Add the model's turn. Its calls come back with the ids that their answers need."""
        calls = [replace(call, id=self._own_id(call.id)) for call in completion.calls]
        text = self._clean(completion.text)
        message: Message = {"role": "assistant", "content": text or (None if calls else "(no reply)")}
        sent = message | completion.echo
        if calls:
            message["tool_calls"] = [self._repeated(call) for call in calls]
            sent["tool_calls"] = [made | call.echo for made, call in zip(message["tool_calls"], calls, strict=True)]
        self.log.append(message)
        self._sent.append(sent)
        return calls

    def answer(self, call: Call, words: str, blocks: Sequence[Block] = ()) -> None:
        self._add({"role": "tool", "tool_call_id": call.id, "content": self._content(words, blocks)})

    def request(self, options: dict[str, Any]) -> dict[str, Any]:
        """The body to send, trimmed to fit."""
        self._trim(self._room - _size(options))
        return {"messages": self._sent, **self._clean_choices(options)}

    def shrink(self) -> bool:
        """Make room after the provider found the conversation too long. False when nothing more can go."""
        before = _size(self._sent)
        self._room = before // 2
        self._trim(self._room)
        return _size(self._sent) < before

    def _add(self, message: Message) -> None:
        self.log.append(message)
        self._sent.append(dict(message))

    def _content(self, words: str, blocks: Sequence[Block]) -> str:
        return "\n\n".join(filter(None, [self._clean(words), *map(self._marked, blocks)]))

    def _marked(self, block: Block) -> str:
        text, limit = self._clean(block.text), self._room // 3
        if len(text) > limit and block.kind != "request":
            text = f"{text[:limit]}\n(cut here: {len(text) - limit} more characters did not fit)"
        return marked(Block(block.kind, text, self._clean(block.name)))

    def _own_id(self, given: str) -> str:
        """Some gateways send no id, or the same one every time."""
        usable = given and given not in self._ids and self._clean(given) == given
        chosen = given if usable else f"call{len(self._ids):05}"
        self._ids.add(chosen)
        return chosen

    def _repeated(self, call: Call) -> Message:
        # Servers that parse the history refuse all of it over one call whose arguments are not JSON.
        try:
            arguments = json.dumps(with_strings(call.parsed() or {}, self._clean), ensure_ascii=False)
        except RecursionError:
            arguments = "{}"
        function = {"name": self._clean(call.name) or "unnamed", "arguments": arguments}
        return {"id": call.id, "type": "function", "function": function}

    def _clean_choices(self, value: Any) -> Any:
        """A schema is fixed text but for its enums and descriptions, which may come from a repository."""
        if isinstance(value, list):
            return [self._clean_choices(item) for item in value]
        if not isinstance(value, dict):
            return value
        return {
            key: with_strings(item, self._clean)
            if key in ("enum", "description") and not isinstance(item, dict)
            else self._clean_choices(item)
            for key, item in value.items()
        }

    def _trim(self, room: int) -> None:
        """Shorten the oldest turns first. The task itself, and the turn that is being answered, stay."""
        excess = _size(self._sent) - room
        last_turn = max((at for at, message in enumerate(self._sent) if message["role"] == "assistant"), default=0)
        for at in range(2, last_turn):
            if excess <= 0:
                return
            shorter = _shortened(self._sent[at])
            excess -= _size(self._sent[at]) - _size(shorter)
            self._sent[at] = shorter


def _size(value: object) -> int:
    return len(json.dumps(value, ensure_ascii=False).encode(errors="replace"))


def _short(text: str) -> str:
    return text if len(text) <= _LONG else _DROPPED


def _shortened(message: Message) -> Message:
    shorter = message | {"content": message["content"] and _short(message["content"])}
    if "tool_calls" in message:
        shorter["tool_calls"] = [call | {"function": _short_call(**call["function"])} for call in message["tool_calls"]]
    return shorter


def _short_call(name: str, arguments: str) -> Message:
    return {"name": name, "arguments": json.dumps(with_strings(json.loads(arguments), _short), ensure_ascii=False)}
