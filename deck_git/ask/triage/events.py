"""Reads the fields of Deck's log lines and run records, however they were coloured, prefixed or cut."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from deck_git.agent.untrusted import visible

Fields = dict[str, str]

LONGEST_LINE = 16 * 1024
# One search parses about this many characters, so that a log of nothing but near misses is still quick.
_EFFORT = 20_000
_SHORT_LINE, _GLANCE = 200, 5
_MOST_RECORDS = 40
_LONGEST_RECORD = 64 * 1024

_STRING = r'"(?:[^"\\\n]++|\\.)*+"?'
_FIELD = re.compile(rf'(?<!\w)(\w++)=({_STRING}|\S*+)|"(\w++)":[ \t]*+({_STRING}|[\w.-]*+)')
_START = re.compile(r'\bts=|\{\s*"')
_ESCAPE = re.compile(r'\\(?:u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|[abfnrtv"\\])')
_CUT_COLOUR = re.compile(r"\x1b\[[\d;]*+$")
_SYSLOG_HOST = re.compile(r"(?<!\S)([\w.-]++) [\w.-]++\[\d++\]: $")
_COMMAND_KEY = re.compile(r'"command":\s*"apply"')
_BRACE = re.compile(rf"{_STRING}|([{{}}])")
_FLAT_OBJECT = re.compile(rf'\{{(?:[^{{}}"]++|{_STRING})*+(?:\}}|\Z)')
# Where journald and Docker put a line when they write JSON themselves.
_WRAPPERS = ("MESSAGE", "log")


class Event(NamedTuple):
    end: int  # of its line, in the text that was searched
    fields: Fields


class Record(NamedTuple):
    end: int
    fields: Fields
    steps: list[Fields]


def events_with(text: str, word: str, *others: str) -> Iterator[Event]:
    """The events whose line holds all these words, from the last one back."""
    if not all(other in text for other in others):
        return
    start, effort = len(text), _EFFORT
    while effort > 0 and (found := text.rfind(word, 0, start)) >= 0:
        start = text.rfind("\n", 0, found) + 1
        end = text.find("\n", found)
        end = len(text) if end < 0 else end
        line = text[max(start, found - LONGEST_LINE) : min(end, found + LONGEST_LINE)]
        wanted = "event" in line and all(other in line for other in others)
        effort -= max(len(line), _SHORT_LINE) if wanted else _GLANCE
        if wanted and "event" in (fields := _event(visible(_CUT_COLOUR.sub("", line)))):
            yield Event(end, fields)


def records_in(text: str) -> Iterator[Record]:
    """The run records, from the last one back."""
    keys = [0, *(found.start() for found in _COMMAND_KEY.finditer(text))]
    starts = [_top_of_record(text, *pair) for pair in pairwise(keys[-_MOST_RECORDS - 1 :])]
    if not starts and '"step_id"' in text and '"event"' not in text:  # its top was cut off
        starts = [0]
    for start, end in reversed(list(pairwise([*starts, len(text)]))):
        record = text[start : min(end, start + _LONGEST_RECORD)]
        steps = [found for found in _FLAT_OBJECT.finditer(record) if '"step_id"' in found[0]]
        steps = [found for found in steps if '"event"' not in found[0]]
        fields = _fields(_FLAT_OBJECT.sub("", record).partition("}")[0])
        yield Record(start + (steps[-1].end() if steps else len(record)), fields, [_fields(each[0]) for each in steps])


def _top_of_record(text: str, earliest: int, key: int) -> int:
    """Just inside the brace that is open at a key, since a tool may have put the keys in any order."""
    opened = [key]
    for found in _BRACE.finditer(text, max(earliest, key - _LONGEST_RECORD), key):
        if found[1] == "{":
            opened.append(found.end())
        elif found[1] and len(opened) > 1:
            opened.pop()
    return opened[-1]


def _event(line: str) -> Fields:
    start = found.start() if (found := _START.search(line)) else 0
    fields = _fields(line[start:])
    if "event" not in fields and (wrapped := next((fields[key] for key in _WRAPPERS if key in fields), None)):
        return _fields(visible(wrapped))
    host = _SYSLOG_HOST.search(line[:start])
    return {"hostname": host[1], **fields} if host else fields


def _fields(text: str) -> Fields:
    """`key=value` and `"key": value` alike. A value that lost its closing quote keeps what is left."""
    fields: Fields = {}
    for key, value, json_key, json_value in _FIELD.findall(text):
        if json_value != "null":
            fields.setdefault("step" if json_key == "step_id" else key or json_key, unquoted(value or json_value))
    return fields


def unquoted(value: str) -> str:
    if not value.startswith('"'):
        return value
    text = _ESCAPE.sub(lambda escape: escape[0].encode().decode("unicode_escape"), value[1:].removesuffix('"'))
    # JSON escapes a character beyond U+FFFF as two halves.
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
