"""Finds secrets by name, by known value and by shape, and hides them.

Every lint imports this, so patterns stay text until `re` compiles and caches them on first use.
Each takes linear time: it starts only at a word's edge or a literal, and never gives back what it took.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import Any

HIDDEN = "***"
Span = tuple[int, int, str]
_EDGE, _CONTEXT = "\0\0", 12  # what parts a secret from its context, and how much of that is kept

_SECRET_NAME = (
    r"(?:pass(?:word|wd|phrase)|(?:^| )(?:pass|pw|creds?)|(?<= )pwd|token|secret|credential|^authorization"
    r"|(?:api|private|secret|access|certificate|cert|encryption|license|client|auth|master|signing|shared) ?key)"
    r"s?(?: (?:data|value|hash|b|base))?$"
)
# Keys that describe a secret beside them, as in `credentials: {username: ...}`.
_DESCRIPTIVE_NAME = (
    r"(?:name|user|path|file|dir|url|host|server|registry|port|type|kind|mode|ttl|id|ref|email|namespace"
    r"|description|format|pattern|length|example|group|usage|enabled)s?$"
)
_NOT_LITERAL = (
    r"(?s)\s*|(?i:true|false|null|yes|no|none|~)|\*+|.*\{\{.*|\$[{(].*|\$[A-Z_][A-Z0-9_]*|<[\w -]+>"
    r"|(?:~|\.\.?|/(?:etc|var|run|root|home|opt|tmp|usr|srv|mnt|dev))/\S*"
)
_PROSE = (
    r"a|an|the|is|was|has|must|should|not|cannot|expected|got|missing|invalid|unknown|expired|string|required|optional"
)
_COMMON = (
    r"(?i).{0,3}|\d{1,5}|admin(?:istrator)?|root|user|guest|test|demo|pass(?:word)?|secret|token|default|example"
    r"|deck|kube(?:rnetes|adm)?|registry|harbor|docker|postgres|mysql|redis|grafana|ubuntu|debian|vagrant|cluster"
)
_SHAPES = (
    (
        "a private key",
        # A key that was cut short ends with its last line of base64.
        r"(-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
        r"(?:(?:[^-]++|-(?!----))*+-----END [A-Z ]{1,50}-----|(?:(?:\s|\\[rn])++[A-Za-z0-9+/=]{16,}+)++))",
    ),
    ("a kubeadm bootstrap token", r"(?<![\w./-])((?=[a-z.]{0,22}\d)[a-z0-9]{6}\.[a-z0-9]{16})(?![\w-]|\.\w)"),
    (
        "an access token",
        r"(?<![\w-])(gh[pousr]_\w{20,}+|github_pat_\w{20,}+|(?:glpat-|sk-|xox[abprs]-|hvs\.|AIza)[\w-]{20,}+"
        r"|(?:hf|npm)_[A-Za-z0-9]{30,}+|A[KS]IA[A-Z0-9]{16}\b|eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*+)",
    ),
    ("a password in a URL", r"://[^\s/:@]*+:((?:[^\s/@\"']++@(?=[^\s/@\"']*+@))*+[^\s/@\"']++)@"),
    ("a password", r"(?<!\S)(?:-u|--user|--(?:src-|dest-)?creds)[ =][\"']?[\w.@-]++:(?!\d++(?!\S)|//)([^\s\"']++)"),
    ("a password", r"(?:sshpass| login(?: [^\s;&|]++){0,6}?) -p[ =][\"']?([^\s\"']++)"),
    (
        "an authorization header",
        r"(?i)authorization[\"']?[ \t]*+[:=][ \t]*+[\"']?(?:(?:bearer|basic|token)[ \t]++)?+([^\s\"'\\]++)",
    ),
)
# Every secret name and every shape matches one of these patterns, or holds one of these words in lower case.
_CUE_PATTERNS = (r"-u\b", r"\.[a-z0-9]{16}\b")
_CUES = (
    *("pass", "pw", "cred", "token", "secret", "key", "authorization", "@", "--user", "login"),
    *("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "_pat_", "glpat-", "sk-", "xox", "hvs.", "aiza", "hf_", "npm_"),
    *("akia", "asia", "eyj"),
)
_ASSIGNMENT = (
    r"(?<![\w-])(?:(?P<flag>--[\w-]++)[ \t]++(?!-)"
    r"|(?P<name>[\w-]++)(?:\\?[\"'])?[ \t]*+(?P<sign>=(?!=)|:(?=[\s\"'\\]))[ \t]*+)"
)
_QUOTED = r"\"((?:[^\"\\]++|\\[\s\S])*+)\"|'((?:[^']++|'')*+)'|\\\"([^\"\\\n]*+)\\\""
_BEFORE_KEY = r"\ufeff?(?: *+\d++ ?[:|\t])?[ \t+-]*+[\"']?"  # Also in a numbered excerpt or a patch.
_WORD = r"([^\s\"'`]++)"
_REST_OF_LINE = r"((?:\S++|[ \t]++(?=[^\s#]))++)"
_PROPERTIES = r"(?:[&!][\w!-]++[ \t]++)*+"
_BLOCK_START = r"([|>][+\d-]{0,2}|&[\w-]++)?[ \t]*+(?:#[^\n]*+)?\r?\n"


@lru_cache(maxsize=4096)
def words_of(name: str) -> str:
    """The words of a name in any style of case, in lower case and with a space between them."""
    return " ".join(re.findall(r"[A-Z]{2,}(?![a-z])|[A-Za-z][a-z]*", name[-80:])).lower()


@lru_cache(maxsize=4096)
def is_secret_name(name: str) -> bool:
    """Whether a key, variable or flag of this name holds a secret itself, not a fact about one."""
    return may_hold_secret(name) and re.search(_SECRET_NAME, words_of(name)) is not None


def _holds_secret(key: object, inside_secret: bool) -> bool:
    return is_secret_name(str(key)) or (inside_secret and not re.search(_DESCRIPTIVE_NAME, words_of(str(key))))


def _is_literal(value: object) -> bool:
    return isinstance(value, str | int | float) and not re.fullmatch(_NOT_LITERAL, str(value))


def may_hold_secret(text: str) -> bool:
    """A quick test that spares most text the patterns, and most runs their compiling."""
    lower = text.lower()
    return any(map(lower.__contains__, _CUES)) or any(re.search(cue, text) for cue in _CUE_PATTERNS)


def secret_arguments(words: Iterable[object]) -> list[str]:
    """The secrets in a command that is a list of words, where `--password` and its value are two items."""
    line = " ".join(word for word in words if isinstance(word, str))
    return [line[start:end] for start, end, _ in secret_spans(line)]


def secrets_in(value: object) -> set[str]:
    """The literal values under secret-looking keys of a parsed YAML value."""
    found: set[str] = set()
    seen: set[tuple[int, bool]] = set()  # Aliases share one object, however often it is named.
    pending = [(value, False)]
    while pending:
        item, secret = pending.pop()
        if not isinstance(item, dict | list | tuple):
            if secret and _is_literal(item):
                found.add(str(item))
        elif (id(item), secret) not in seen:
            seen.add((id(item), secret))
            if isinstance(item, dict):
                pending.extend((child, _holds_secret(key, secret)) for key, child in item.items())
            else:
                pending.extend((child, secret) for child in item)
                found.update(secret_arguments(item))
    return found


def secret_spans(text: str) -> list[Span]:
    """Where the text looks secret, as (start, end, what it is), in order and without overlap."""
    if not may_hold_secret(text):
        return []
    shaped = [(*match.span(1), what) for what, pattern in _SHAPES for match in re.finditer(pattern, text)]
    return _merged(span for span in (*shaped, *_assigned(text)) if _is_literal(text[span[0] : span[1]]))


def _assigned(text: str) -> Iterator[Span]:
    """The values of `password: x`, `PASSWORD=x` and `--password x`."""
    done = 0
    for match in re.finditer(_ASSIGNMENT, text):
        name = match["flag"] or match["name"]
        if match.start() < done or not is_secret_name(name) or name.lower() == "authorization":
            continue
        before = text[max(0, match.start() - 200) : match.start()].rpartition("\n")[2]
        if match["sign"] == ":" and re.fullmatch(_BEFORE_KEY, before):
            places = _yaml_values(text, match.end(), len(before.rstrip("\"'").lstrip("\ufeff")))
        else:
            places = _inline_value(text, match.end(), in_mapping=match["sign"] == ":")
        for start, done in places:
            yield start, done, f"the value of {name}"


def _inline_value(text: str, at: int, *, in_mapping: bool) -> Iterator[tuple[int, int]]:
    at = _after(_PROPERTIES, text, at) if in_mapping else at
    if quoted := re.compile(_QUOTED).match(text, at):
        # In `grep "token=" file`, the quote closes a string and opens none.
        if not re.match(r"[\s)]|.*\n", quoted[quoted.lastindex or 0]):
            yield quoted.span(quoted.lastindex or 0)
    elif word := re.compile(_WORD).match(text, at):
        value = word[1].rstrip(",}]" if in_mapping else ";")
        if not (in_mapping and re.fullmatch(rf"{_PROSE}|[{{\[|>#*&].*", value)):
            yield at, at + len(value)


def _yaml_values(text: str, at: int, indent: int) -> Iterator[tuple[int, int]]:
    """The scalar after a key, or the scalars of the collection under it."""
    at = _after(_PROPERTIES, text, at)
    block = re.compile(_BLOCK_START).match(text, at)
    if not block:
        yield from _yaml_scalar(text, at, indent)
    elif (block[1] or "").startswith(("|", ">")):
        yield _after(r"\s*+", text, block.end()), _indented_end(text, block.end() - 1, indent)
    else:
        entry = re.compile(r"(?m)^([ \t]*+(?:- ++)*+)(?:([\w./-]++):(?=\s|\Z)[ \t]*+)?")
        done = 0
        for line in entry.finditer(text, block.end(), _indented_end(text, block.end() - 1, indent, or_items=True)):
            if line.start() >= done and (line[2] is None or _holds_secret(line[2], True)):
                if not re.compile(_BLOCK_START).match(text, line.end()):
                    places = _yaml_scalar(text, line.end(), len(line[1]))
                elif text.startswith(("|", ">"), line.end()):
                    places = _yaml_values(text, line.end(), len(line[1]) - (line[2] is None))
                else:
                    continue
                for start, done in places:
                    yield start, done


def _yaml_scalar(text: str, at: int, indent: int) -> Iterator[tuple[int, int]]:
    if quoted := re.compile(_QUOTED).match(text, at):
        yield quoted.span(quoted.lastindex or 0)
    elif (line := re.compile(_REST_OF_LINE).match(text, at)) and not re.fullmatch(r"[{#].*|\[\]?|\*[\w-]+", line[1]):
        if line[1].startswith("["):
            yield at + 1, at + len(line[1].rstrip("],"))
        elif not re.fullmatch(_PROSE, line[1]):
            continued = rf"(?:[ \t]*+\r?\n[ \t]{{{indent + 1},}}+(?!#|- |[^\n:]*+:\s)[^\r\n]++)*+"
            yield at, _after(continued, text, line.end())


def _after(pattern: str, text: str, at: int) -> int:
    match = re.compile(pattern).match(text, at)
    return match.end() if match else at


def _indented_end(text: str, at: int, indent: int, *, or_items: bool = False) -> int:
    item = rf"|[ ]{{{indent}}}- " if or_items else ""
    return _after(rf"(?:(?:[ \t\r]*+\n)++(?:[ \t]{{{indent + 1},}}+{item})[^\r\n]++)*+", text, at)


def _merged(spans: Iterable[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end, what in sorted(spans, key=lambda span: span[0]):
        if merged and start < merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]), merged[-1][2])
        else:
            merged.append((start, end, what))
    return merged


def _spellings(secret: str) -> set[str]:
    """A value as it may be written: whole, line by line, inside either kind of quotes, and in a URL."""
    from urllib.parse import quote_plus

    escaped = secret.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
    lines = (line.strip() for line in secret.splitlines())
    in_url = quote_plus(secret, errors="replace")
    return {secret, escaped, secret.replace("'", "''"), in_url, *(line for line in lines if len(line) >= 8)}


def is_common(secret: str) -> bool:
    return re.fullmatch(_COMMON, secret.strip()) is not None


def in_context(text: str, start: int, end: int) -> str:
    """A part of a text as a known secret that is hidden only between the same neighbours."""
    parts = (text[max(0, start - _CONTEXT) : start].lstrip(), text[start:end], text[end : end + _CONTEXT].rstrip())
    return _EDGE.join(parts)


def is_placed(secret: str) -> bool:
    """Whether `in_context` made it."""
    return secret.count(_EDGE) == 2


def _pattern_in_context(before: str, secret: str, after: str) -> str:
    if before or after:
        return f"(?<={re.escape(before)}){re.escape(secret)}(?={re.escape(after)})"
    return rf"\A{re.escape(secret)}(?=\s*+\Z)"


class Masker:
    """Hides known values and whatever looks secret.

    A value as common as `admin` or `1` is hidden only where it is assigned to a secret name, or `in_context`:
    hiding it everywhere would shred the text, and the gaps would give it away.
    """

    def __init__(self, secrets: Iterable[str] = ()) -> None:
        given = set(secrets)
        placed = {secret for secret in given if is_placed(secret)}
        spellings = (spelling for secret in given - placed for spelling in _spellings(secret.strip()))
        self._anywhere = {spelling for spelling in spellings if not is_common(spelling)}
        self._placed = [secret.split(_EDGE) for secret in placed]
        self.known = frozenset(self._anywhere | placed)

    def spans(self, text: str) -> list[Span]:
        """The places that `mask` hides."""
        return _merged((*secret_spans(text), *self._known_spans(text)))

    def _known_spans(self, text: str) -> Iterator[Span]:
        patterns = [_pattern_in_context(*parts) for parts in self._placed if "".join(parts) in text]
        for value in self._anywhere:
            if value in text:
                whole_word = len(value) < 8 and value.isalpha() and value.isascii()
                patterns.append(rf"(?<![A-Za-z]){value}(?![A-Za-z])" if whole_word else re.escape(value))
        return ((*match.span(), "a known secret") for pattern in patterns for match in re.finditer(pattern, text))

    def mask(self, text: str) -> str:
        """The text with `***` for each secret."""
        return self._replaced(text, lambda secret: HIDDEN)

    def starred(self, text: str) -> str:
        """The text with a star for each character of a secret, so that lines and columns stay."""
        return self._replaced(text, lambda secret: re.sub(r"[^\n]", "*", secret))

    def _replaced(self, text: str, cover: Callable[[str], str]) -> str:
        parts, done = [], 0
        for start, end, _ in self.spans(text):
            parts += [text[done:start], cover(text[start:end])]
            done = end
        return "".join(parts) + text[done:]

    def mask_value(self, value: Any, *, secret: bool = False) -> Any:
        """A copy of a parsed value with `***` for each secret. `secret` says that it lies under a secret name."""
        if isinstance(value, dict):
            return {key: self.mask_value(item, secret=_holds_secret(key, secret)) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self.mask_value(item, secret=secret) for item in value]
        if _is_literal(value) and (secret or str(value) in self.known):
            return HIDDEN
        return self.mask(value) if isinstance(value, str) else value
