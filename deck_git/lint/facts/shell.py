"""Reads a Command as the programs that it calls, through sudo, env and `sh -c`. Nothing is expanded or run.

A word that holds a `$` is one that only the site knows.
"""

import posixpath
import re
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from deck_git.deck.field import Field
from deck_git.deck.values import Unknown, Value

PACKAGE_MANAGERS = ("apt", "apt-get", "dnf", "yum")
CONTAINER_TOOLS = ("ctr", "crictl", "nerdctl", "docker", "podman")
_SHELLS = ("sh", "bash", "dash", "ash", "ksh", "zsh")
# Programs that run their arguments, each with its options that take a value.
_WRAPPERS = {
    "sudo": ("-u", "-g", "-p", "-C", "-D", "--user", "--group"),
    "env": ("-u", "-C", "--unset", "--chdir"),
    "timeout": ("-s", "-k", "--signal", "--kill-after"),
    "nice": ("-n",),
    "nohup": (),
    "exec": (),
    "time": (),
    "busybox": (),
}
_BLOCKS = {"if": "fi", "case": "esac", "for": "done", "while": "done", "until": "done", "{": "}", "(": ")"}
_KEYWORDS = {*_BLOCKS, *_BLOCKS.values(), "then", "elif", "else", "do", "!"}
_TESTS = ("test", "[", "[[", "false", "grep", "command", "which")
_DEEPEST = 4  # shells inside shells
# shlex cannot tell a quoted `;` from a bare one, or a line's end from a space, so it only unquotes the words.
_TOKEN = (
    r"(?s)(?:[ \t\r]|\\\r?\n|#[^\n]*+)*+(?:[0-9&]?(<<<|<<-?|>>|[<>][&|]?)|(&&|\|\||[;&|()\n])"
    r"""|((?:[^ \t\r\n;&|()<>'"`\\]++|\\.|'[^']*+'|`[^`]*+`|"(?:[^"\\]++|\\.)*+")++))"""
)


class Call(NamedTuple):
    """One program with its arguments. A redirection to a file is a call of `>` or `>>`."""

    program: str
    arguments: tuple[str, ...]
    sure: bool = True  # false in a branch, a loop or a function, and after a test that may end the script
    patterns: tuple[str, ...] = ()  # the arguments whose final * a shell expands

    @property
    def operands(self) -> list[str]:
        return [word for word in self.arguments if not word.startswith("-")]

    def has(self, letters: str, *names: str) -> bool:
        """Whether it has one of these short options, alone or in a bunch, or one of these long ones."""
        return any(
            word.partition("=")[0] in names or (word[:1] == "-" != word[1:2] and not set(letters).isdisjoint(word))
            for word in self.arguments
        )


class Question(NamedTuple):
    """What a rule wants to know about the calls of some programs."""

    programs: tuple[str, ...]
    answer: Callable[[Call], Iterable[Any]]
    otherwise: tuple[Any, ...]  # about another call in the same script
    matters: Callable[[str], object]  # false for an argument that any other could replace, to keep hosts together

    def ask(self, command: Field, pick: Callable[..., Any] = Field.through) -> tuple[Any, ...]:
        """The answers for a list of a program and its arguments. `pick` may be `Field.sample`."""
        fields = iter(command.children())
        words = (pick(field, as_word) for field in fields)
        program = _program(words)
        if program in _SHELLS:
            script = next(fields, None) if _takes_script(words) else None
            return pick(script, _script_answers, self) if script else ()
        if program not in self.programs:
            return ()
        return tuple(self.answer(Call(program, tuple(pick(field, _argument, self.matters) for field in fields))))


def question(
    *programs: str, otherwise: tuple[Hashable, ...] = (), matters: Callable[[str], object] = bool
) -> Callable[[Callable[[Call], Any]], Question]:
    return lambda answer: Question(programs, answer, otherwise, matters)


def _argument(value: Value, matters: Callable[[str], object]) -> str:
    word = as_word(value)
    return word if not word or matters(word) else "_"


def as_word(value: Value) -> str:
    """A value's text, with `$_` for each part that only the site knows."""
    if type(value) is Unknown:
        return re.sub(r"(?<!<)<[^\s<>][^<>]*+>", "$_", value.shown) if value.type == "string" else "$_"
    return value if isinstance(value, str) else ""


def as_path(value: Value) -> str:
    """A path as the host resolves it, with a `$` where only the site knows."""
    path = as_word(value).strip()
    return path if not path or "$" in path else posixpath.normpath(path).replace("//", "/")


def _script_answers(script: Value, question: Question) -> tuple[Any, ...]:
    text = as_word(script)
    if not any(map(text.__contains__, question.programs)):
        return ()
    return tuple(
        answer
        for call in _calls(text, 0)
        for answer in (question.answer(call) if call.program in question.programs else question.otherwise)
    )


def _program(words: Iterator[str]) -> str:
    """Takes words up to and including the program that does the work."""
    valued: tuple[str, ...] | None = None
    for word in words:
        name = word.rpartition("/")[2]
        if valued is not None and (word.startswith("-") or word[:1].isdigit()):
            if word in valued:
                next(words, None)
        elif "=" in word.partition("/")[0]:
            continue
        elif name in _WRAPPERS:
            valued = _WRAPPERS[name]
        else:
            return name
    return ""


def _takes_script(words: Iterator[str]) -> bool:
    """Takes a shell's options, and tells whether the next word is a script."""
    for word in words:
        if not word.startswith("-"):
            break
        if not word.startswith("--"):
            if word.endswith("o"):
                next(words, None)
            if "c" in word:
                return True
    return False


@lru_cache(maxsize=4096)
def _calls(script: str, depth: int) -> list[Call]:
    calls: list[Call] = []
    blocks: list[str] = []  # the word that closes each open one
    may_have_ended = chained = False
    for raw, redirections, end in _statements(script):
        while raw and raw[0] in _KEYWORDS:
            _nest(blocks, raw.pop(0))
        sure = not (blocks or chained or may_have_ended)
        words = map(_unquoted, raw)
        program = _program(words)
        if program in _SHELLS and depth < _DEEPEST and _takes_script(words):
            calls += (call._replace(sure=sure and call.sure) for call in _calls(next(words, ""), depth + 1))
        elif program:
            calls.append(Call(program, tuple(words), sure, tuple(_unquoted(word) for word in raw if word[-1] == "*")))
        calls += (Call(sign, (_unquoted(path),), sure) for sign, path in redirections if not path.startswith("/dev/"))
        # Under `set -e`, a test on its own ends the script.
        may_have_ended |= program in ("exit", "return") or (program in _TESTS and end in ";\n" and sure)
        if end in ("&&", "||"):
            chained |= end == "||" or program in _TESTS
        elif raw and end != "|":
            chained = False
        _nest(blocks, end)
    return calls


def _nest(blocks: list[str], word: str) -> None:
    if word in _BLOCKS:
        blocks.append(_BLOCKS[word])
    elif blocks and word == blocks[-1]:
        blocks.pop()


def _statements(script: str) -> Iterator[tuple[list[str], list[tuple[str, str]], str]]:
    """The words of each simple command as written, the files that it writes, and the sign that ends it."""
    words: list[str] = []
    redirections: list[tuple[str, str]] = []
    documents: list[str] = []  # the words that end the here-documents of this line
    token, script, at, redirection = re.compile(_TOKEN), script + "\n", 0, ""
    while found := token.match(script, at):
        at, (sign, end, word) = found.end(), found.groups("")
        if end:
            yield words, redirections, end
            words, redirections = [], []
            while documents and end == "\n":
                at = _after_line(script, at, documents.pop(0))
        elif redirection in ("<<", "<<-"):
            documents.append(_unquoted(word))
        elif redirection in (">", ">>"):
            redirections.append((redirection, word))
        elif word and not redirection:
            words.append(word)
        redirection = sign


def _after_line(script: str, at: int, wanted: str) -> int:
    while (end := script.find("\n", at)) >= 0:
        line, at = script[at:end], end + 1
        if line.strip() == wanted:
            break
    return at


def _unquoted(word: str) -> str:
    if "`" in word:
        return "$_"
    if "'" not in word and '"' not in word and "\\" not in word:
        return word
    if word[0] == word[-1] != "\\" and word[0] in "'\"" and word.count(word[0]) == 2 and "\\" not in word:
        return word[1:-1]
    import shlex

    return "".join(shlex.split(word))
