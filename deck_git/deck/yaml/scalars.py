"""Gives a YAML scalar the type that Go's yaml.v3 gives it, which is neither YAML 1.1 nor 1.2."""

import base64
import math
import re

from deck_git.deck.values import Timestamp, Value, WrittenFloat, WrittenInt

_WORDS: dict[str, Value] = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
    **dict.fromkeys((".nan", ".NaN", ".NAN"), math.nan),
    **{sign + word: float(sign + "inf") for sign in ("", "+", "-") for word in (".inf", ".Inf", ".INF")},
}
_NUMBER_START = frozenset("0123456789+-.")
_INTEGER = r"[-+]?(0[xX][0-9a-fA-F]+|0[oO][0-7]+|0[bB][01]+|(?P<octal>0[0-7]+)|0|[1-9][0-9]{0,19})"
_FLOAT = r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?"
_TIMESTAMP = r"(?a)(\d{4})-(\d\d?)-(\d\d?)(?:([Tt ])(\d\d?):(\d\d?):(\d\d?)(\.\d+)?(Z|[-+]\d\d:\d\d)?)?"
_TAGGED: dict[str, tuple[type, ...]] = {
    "bool": (bool,),
    "int": (int, WrittenInt),
    "float": (int, WrittenInt, float, WrittenFloat),
    "null": (type(None),),
    "timestamp": (Timestamp,),
}


def plain_scalar(text: str) -> Value:
    """The value of a scalar with no quotes and no tag."""
    if text[:1] not in _NUMBER_START or text in _WORDS:
        return _WORDS.get(text, text)
    if text.isdigit() and text.isascii() and text[0] != "0" and len(text) < 19:
        return int(text)
    if text[4:5] == "-" and (timestamp := _timestamp(text)):
        return timestamp
    digits = text if text[0] == "." else text.replace("_", "")
    if integer := re.fullmatch(_INTEGER, digits):
        number = int(digits, 8 if integer["octal"] else 0)
        if -(2**63) <= number < 2**64:
            return number if str(number) == text else WrittenInt(number, text)
    if re.fullmatch(_FLOAT, digits) and math.isfinite(float(digits)):
        return WrittenFloat(float(digits), text)
    return text


def tagged_scalar(tag: str, text: str) -> Value:
    """Raises ValueError where the text does not fit its tag. Go ignores a tag that it does not know."""
    name = tag.removeprefix("tag:yaml.org,2002:")
    if name == "binary":
        return base64.b64decode(text).decode(errors="replace")
    if name not in _TAGGED:
        return text
    value = plain_scalar(text)
    if type(value) not in _TAGGED[name]:
        raise ValueError(f"{text} is not a !!{name}")
    return WrittenFloat(value, text) if name == "float" else value


def _timestamp(text: str) -> Timestamp | None:
    from datetime import datetime

    match = re.fullmatch(_TIMESTAMP, text)
    if not match or (match[4] in ("T", "t")) != bool(match[9]):
        return None
    year, month, day, hour, minute, second = (int(match[group] or 0) for group in (1, 2, 3, 5, 6, 7))
    try:
        moment = datetime(year, month, day, hour, minute, second).isoformat()
    except ValueError:
        return None
    moment += (match[8] or "")[:10].rstrip("0").rstrip(".")
    zone = match[9] if match[9] and match[9][1:] != "00:00" else "Z"
    offset = zone.replace(":", "")
    printed = "+0000 UTC" if zone == "Z" else f"{offset} {offset}"
    return Timestamp(text, moment + zone, f"{moment.replace('T', ' ')} {printed}")
