"""One value under one of printf's verbs, with Go's flags, width and precision."""

import math
import struct
from typing import NamedTuple

from deck_git.deck.expression import kind_of
from deck_git.deck.template.printing import Byte, collection, plain, quoted, shortest, sorted_keys, to_bytes
from deck_git.deck.values import Timestamp, Unknown, Value

_ACCEPTED = {
    "string": "vsqxX",
    "time": "vsqxX",
    "bool": "vt",
    "int": "vdboOxXcqU",
    "float": "vbeEfFgGxX",
    "complex": "vbeEfFgGxX",
    "null": "v",
}
_GO_TYPES = {
    "time": "time.Time",
    "float": "float64",
    "complex": "complex128",
    "list": "[]interface {}",
    "map": "map[string]interface {}",
    "null": "<nil>",
}
_PREFIXES = {"b": "0b", "o": "0", "x": "0x", "X": "0X"}


class Verb(NamedTuple):
    letter: str
    flags: str = ""
    width: int = 0
    precision: int | None = None

    def pad(self, text: str) -> str:
        if "-" in self.flags:
            return text.ljust(self.width)
        return text.rjust(self.width, "0" if "0" in self.flags else " ")

    def pad_number(self, sign: str, digits: str, *, zeros: bool) -> str:
        if zeros and "0" in self.flags and "-" not in self.flags:
            digits = digits.rjust(self.width - len(sign), "0")
        return self.without("0").pad(sign + digits)

    def sign(self, negative: bool) -> str:
        return "-" if negative else "+" if "+" in self.flags else " " if " " in self.flags else ""

    def without(self, flag: str) -> "Verb":
        return self._replace(flags=self.flags.replace(flag, ""))


def go_type(value: Value) -> str:
    if isinstance(value, Byte):
        return "uint8"
    kind = kind_of(value)
    return "uint64" if kind == "int" and value >= 2**63 else _GO_TYPES.get(kind, kind)


def accepts(letter: str, value: Value) -> bool:
    """Whether Go prints the value under this verb, rather than a complaint such as %!d(string=a)."""
    return letter == "T" or letter in _ACCEPTED.get(kind_of(value), letter)


def formatted(verb: Verb, value: Value) -> str:
    if verb.letter == "T":
        return verb.pad(go_type(value)[: None if value is None else verb.precision])
    if not accepts(verb.letter, value):
        shown = "" if value is None else f"={_scalar(verb._replace(letter='v'), value)}"
        return f"%!{verb.letter}({go_type(value)}{shown})"
    if verb.letter == "v":
        verb = verb.without("+")
        if "#" in verb.flags:
            return _as_source(verb.without("#"), value)
    if isinstance(value, list | dict):
        return collection(value, lambda item: "<nil>" if item is None else formatted(verb, item))
    return _scalar(verb, value)


def _as_source(verb: Verb, value: Value) -> str:
    def item(inner: Value) -> str:
        return "interface {}(nil)" if inner is None else _as_source(verb, inner)

    if isinstance(value, list):
        return f"{go_type(value)}{{{', '.join(map(item, value))}}}"
    if isinstance(value, dict):
        return f"{go_type(value)}{{{', '.join(f'{item(key)}:{item(value[key])}' for key in sorted_keys(value))}}}"
    if go_type(value).startswith("uint"):
        return _integer(verb._replace(letter="x", flags=f"{verb.flags}#"), value)
    return _scalar(verb._replace(letter="q") if isinstance(value, str) else verb, value)


def _scalar(verb: Verb, value: Value) -> str:
    match value:
        case Unknown():
            return f'"{value.shown}"' if verb.letter == "q" else value.shown
        case None | bool():
            return verb.pad(plain(value))
        case str() | Timestamp():
            return _text(verb, plain(value))
        case int():
            return _character(verb, value) if verb.letter in "cqU" else _integer(verb, value)
        case complex():
            return f"({_float(verb, value.real)}{_float(verb._replace(flags=f'{verb.flags}+'), value.imag)}i)"
    return _float(verb, value)


def _text(verb: Verb, text: str) -> str:
    if verb.letter in "xX":
        data, prefix = to_bytes(text)[: verb.precision], "0x" if "#" in verb.flags else ""
        digits = data.hex(" ").replace(" ", f" {prefix}") if " " in verb.flags else data.hex()
        text = prefix + digits if data else ""
        return verb.pad(text.upper() if verb.letter == "X" else text)
    text = text[: verb.precision]
    if verb.letter != "q":
        return verb.pad(text)
    if "#" in verb.flags and all(c == "\t" or (c >= " " and c not in "`\x7f\ufeff") for c in set(text)):
        return verb.pad(f"`{text}`")
    return verb.pad(quoted(text, ascii_only="+" in verb.flags))


def _character(verb: Verb, code: int) -> str:
    valid = 0 <= code <= 0x10FFFF and not 0xD800 <= code <= 0xDFFF
    character = chr(code) if valid else "\ufffd"
    if verb.letter == "U":
        shown = f" '{character}'" if "#" in verb.flags and valid and character.isprintable() else ""
        return verb.without("0").pad(f"U+{code % 2**64:0{max(verb.precision or 0, 4)}X}{shown}")
    return verb.pad(quoted(character, "'", ascii_only="+" in verb.flags) if verb.letter == "q" else character)


def _integer(verb: Verb, number: int) -> str:
    if verb.precision == 0 and number == 0:
        return " " * verb.width
    sign = verb.sign(number < 0)
    digits = format(abs(number), {"v": "d", "O": "o"}.get(verb.letter, verb.letter))
    if verb.precision is not None:
        digits = digits.zfill(verb.precision)
    elif "0" in verb.flags and "-" not in verb.flags:
        digits = digits.zfill(verb.width - len(sign))
    prefix = _PREFIXES.get(verb.letter.replace("O", "o"), "") if "#" in verb.flags else ""
    if prefix == digits[0]:
        prefix = ""
    return verb.pad_number(sign, ("0o" if verb.letter == "O" else "") + prefix + digits, zeros=False)


def _float(verb: Verb, number: float) -> str:
    sign = verb.sign(math.copysign(1, number) < 0 and not math.isnan(number))
    if not math.isfinite(number):
        return verb.pad_number(*((sign, "NaN") if math.isnan(number) else (sign or "+", "Inf")), zeros=False)
    digits = _float_digits(verb, abs(number))
    return verb.pad_number(sign, digits.upper() if verb.letter in "EGX" else digits, zeros=True)


def _float_digits(verb: Verb, number: float) -> str:
    letter, precision = verb.letter.lower().replace("v", "g"), verb.precision
    alternate = "#" if "#" in verb.flags else ""
    if letter == "b":
        exponent, fraction = divmod(struct.unpack("Q", struct.pack("d", number))[0], 2**52)
        return f"{fraction + 2**52 * bool(exponent)}p{max(exponent, 1) - 1075:+}"
    if letter == "x":
        return _hexadecimal(number, precision)
    if letter != "g" or precision is not None:
        return f"{number:{alternate}.{6 if precision is None else precision}{letter}}"
    if not alternate:
        return shortest(number)
    mantissa, mark, power = shortest(number).partition("e")
    zeros = 6 - (len(mantissa.replace(".", "").lstrip("0")) or 1)
    return f"{mantissa}{'' if '.' in mantissa else '.'}{'0' * zeros}{mark}{power}"


def _hexadecimal(number: float, precision: int | None) -> str:
    fraction, exponent = math.frexp(number)
    places = 13 if precision is None else min(precision, 13)
    mantissa = round(fraction * 2 * 16**places)
    if mantissa == 2 * 16**places:
        mantissa, exponent = mantissa // 2, exponent + 1
    digits = f"{mantissa:0{places + 1}x}"
    tail = digits[1:].rstrip("0") if precision is None else digits[1:].ljust(precision, "0")
    return f"0x{digits[0]}{'.' if tail else ''}{tail}p{exponent - 1 if number else 0:+03}"
