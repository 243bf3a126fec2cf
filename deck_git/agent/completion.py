"""Reads a chat completion, whole or streamed, in the dialects that providers and gateways speak."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, groupby
from typing import Any

from pydantic import BaseModel, ConfigDict

from deck_git.agent.failure import ModelError

# Gemini, OpenRouter and DeepSeek refuse the next turn unless their record of the reasoning comes back untouched.
_ECHOED = ("extra_content", "reasoning_details", "reasoning_content")


@dataclass(frozen=True)
class Call:
    """A tool call. `arguments` is the text that the model wrote, which may not be JSON."""

    id: str
    name: str
    arguments: str
    echo: dict[str, Any]

    def parsed(self) -> dict[str, Any] | None:
        try:
            value = json.loads(self.arguments.strip() or "{}", strict=False)
            value = json.loads(value) if isinstance(value, str) else value
        except (ValueError, RecursionError):
            return None
        return {} if value is None else value if isinstance(value, dict) else None


@dataclass(frozen=True)
class Completion:
    text: str
    calls: tuple[Call, ...]
    cut_off: bool
    prompt_tokens: int
    completion_tokens: int
    echo: dict[str, Any]


class ReportedError(ModelError):
    """The provider's own account of a failure, which OpenRouter may send with status 200 or in mid-stream."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(f"http-{status}" if status else "provider-error", message)
        self.status = status


class _Echoing(BaseModel):
    model_config = ConfigDict(extra="allow", coerce_numbers_to_str=True)

    def add_echo(self, echo: dict[str, Any]) -> None:
        for name in _ECHOED:
            if value := (self.model_extra or {}).get(name):
                echo[name] = echo[name] + value if name in echo and isinstance(value, str | list) else value


class _Function(BaseModel):
    name: str | None = None
    arguments: Any = None


class _Call(_Echoing):
    id: str | None = None
    index: int | None = None
    function: _Function | None = None


class _Part(BaseModel):
    text: str = ""


class _Message(_Echoing):
    content: str | list[_Part] | None = None
    refusal: str | None = None
    tool_calls: list[_Call] | None = None


class _Choice(BaseModel):
    message: _Message | None = None
    delta: _Message | None = None
    finish_reason: str | None = None
    error: Any = None


class _Usage(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Chunk(BaseModel):
    choices: list[_Choice] | None = None
    usage: _Usage | None = None
    error: Any = None


@dataclass
class _GrowingCall:
    id: str
    index: int | None
    name: str = ""
    arguments: list[str] = field(default_factory=list)
    echo: dict[str, Any] = field(default_factory=dict)


class _Assembly:
    """A completion so far. A whole reply is a stream of one chunk."""

    def __init__(self, on_text: Callable[[str], None] | None) -> None:
        self.on_text = on_text
        self.text: list[str] = []
        self.calls: list[_GrowingCall] = []
        self.echo: dict[str, Any] = {}
        self.usage = _Usage()
        self.finish = ""

    def add(self, data: bytes) -> None:
        chunk = _Chunk.model_validate(json.loads(data))
        choice = chunk.choices[0] if chunk.choices else _Choice()
        if error := chunk.error or choice.error or (choice.finish_reason == "error" and "the reply broke off"):
            code = str(error.get("code")) if isinstance(error, dict) else ""
            raise ReportedError(int(code) if code.isdecimal() else 0, error_message(error))
        if choice.finish_reason == "content_filter":
            raise ModelError("filtered", "the provider's content filter withheld the reply")
        self.usage = chunk.usage or self.usage
        self.finish = choice.finish_reason or self.finish or ("stop" if choice.message else "")
        if message := choice.delta or choice.message:
            self._add_message(message, whole=choice.delta is None)

    def _add_message(self, message: _Message, *, whole: bool) -> None:
        message.add_echo(self.echo)
        content = message.content or message.refusal or ""
        self.text.append(content if isinstance(content, str) else "".join(part.text for part in content))
        if self.on_text:
            self.on_text(self.text[-1])
        for piece in message.tool_calls or ():
            function = piece.function or _Function()
            call = None if whole else self._continued(piece, function)
            if call is None:
                call = _GrowingCall(piece.id or "", piece.index)
                self.calls.append(call)
            call.name = call.name or function.name or ""
            if (arguments := function.arguments) is not None:
                call.arguments.append(arguments if isinstance(arguments, str) else json.dumps(arguments))
            piece.add_echo(call.echo)

    def _continued(self, piece: _Call, function: _Function) -> _GrowingCall | None:
        """The call that a streamed piece belongs to. Gemini numbers none, so there a name starts a new one."""
        call = next((call for call in reversed(self.calls) if piece.index in (None, call.index)), None)
        if call and function.name and call.name and not (piece.id and piece.id == call.id):
            return None
        return call

    def completion(self) -> Completion:
        calls = tuple(Call(call.id, call.name, "".join(call.arguments), call.echo) for call in self.calls)
        tokens = self.usage.prompt_tokens or 0, self.usage.completion_tokens or 0
        return Completion("".join(self.text), calls, self.finish in ("", "length"), *tokens, self.echo)


def _joined_details(pieces: list[Any]) -> list[Any]:
    """OpenRouter streams a block of reasoning in pieces, the last with a signature that holds only for the whole."""
    blocks = []
    for (kind, _), run in groupby(pieces, lambda piece: (piece.get("type"), piece.get("index"))):
        parts = list(run)
        if key := {"reasoning.text": "text", "reasoning.summary": "summary"}.get(kind):
            whole = {name: value for part in parts for name, value in part.items() if value is not None}
            parts = [whole | {key: "".join(part.get(key) or "" for part in parts)}]
        blocks += parts
    return blocks


def read_completion(body: Iterable[bytes], on_text: Callable[[str], None] | None) -> Completion:
    """The body says whether it is a stream: gateways ignore what was asked for, and mislabel what they send."""
    lines = (line for line in _lines(body) if line)
    assembly = _Assembly(on_text)
    first = next(lines, b"")
    try:
        if re.match(rb"(?:data|event|id|retry)?:", first):
            _read_events(chain([first], lines), assembly)
            if details := assembly.echo.get("reasoning_details"):
                assembly.echo["reasoning_details"] = _joined_details(details)
        else:
            assembly.add(b"\n".join([first, *lines]))
    except (ValueError, TypeError, AttributeError, RecursionError):
        assembly = _Assembly(None)
    if not (assembly.finish or assembly.text):
        raise ModelError("bad-reply", "the reply is not a chat completion; check the endpoint, which often ends in /v1")
    return assembly.completion()


def _read_events(lines: Iterable[bytes], assembly: _Assembly) -> None:
    for line in lines:
        name, _, data = line.partition(b":")
        if data.strip() == b"[DONE]":
            assembly.finish = assembly.finish or "stop"
            return
        if name == b"data" and data:
            assembly.add(data)


def _lines(body: Iterable[bytes]) -> Iterator[bytes]:
    """httpx's own lines also end at U+2028, which JSON may hold inside a string."""
    pending = bytearray()
    for chunk in body:
        pending += chunk
        if b"\n" in chunk:
            *lines, pending = pending.split(b"\n")
            yield from (bytes(line).strip() for line in lines)
    yield bytes(pending).strip()


def error_message(error: Any) -> str:
    """The sentence inside an error body. Gemini wraps it in a list, and OpenRouter has its provider's beside it."""
    if isinstance(error, list) and error:
        return error_message(error[0])
    if isinstance(error, dict) and (inner := error.get("error") or error.get("message") or error.get("detail")):
        raw = metadata.get("raw") if isinstance(metadata := error.get("metadata"), dict) else None
        return error_message(inner) + (f": {raw}" if raw else "")
    return str(error)
