"""What to write instead, for the habits that people bring from Helm, Jinja and programming languages."""

import re
from collections.abc import Iterator

from deck_git.deck.expression import ROOTS, ExpressionError, brief
from deck_git.deck.template.functions import FUNCTIONS
from deck_git.deck.template.lexer import Token, syntax_error

_INSTEAD = {
    "default coalesce d": 'give the variable a default in vars.yaml, or write {{ or (index .vars "name") "fallback" }}',
    "join": "write {{ range $i, $item := .vars.list }}{{ if $i }},{{ end }}{{ $item }}{{ end }}",
    "quote squote": 'write {{ printf "%q" .vars.name }}',
    "toYaml toJson toPrettyJson to_yaml to_nice_yaml to_json tojson json": (
        "write the fields out with range, or give the whole value to a field that takes a map or list"
    ),
    "indent nindent": "write the lines out with range, each with its own indentation",
    "upper lower title trim trimPrefix trimSuffix replace b64enc b64dec sha256sum split splitList": (
        "keep the value in vars.yaml in the form that is needed"
    ),
    "add add1 sub mul div mod int": "templates have no arithmetic: keep the result in vars.yaml",
    "required mandatory": "leave it out: a variable that is not set already stops the run",
    "hasKey defined empty": 'write {{ if index .vars "name" }}, which is false when the variable is absent or empty',
    "ternary": "write {{ if .vars.flag }}one{{ else }}other{{ end }}",
    "toString string": "write {{ print .vars.name }}",
    "length count": "write {{ len .vars.list }}",
    "first": "write {{ index .vars.list 0 }}",
    "include tpl": 'write {{ template "name" . }}, with a {{ define "name" }} in the same text',
    "env lookup": "templates cannot read the environment: pass the value with --var",
    "for in": "write {{ range .vars.list }}{{ . }}{{ end }}",
    "endif endfor endwith endrange fi": "write {{ end }}",
    "elif elsif elseif": "write {{ else if ... }}",
    "True False null None": "the constants are true, false and nil",
}
_OPERATORS = {"==": "eq", "!=": "ne", "<=": "le", ">=": "ge", "&&": "and", "||": "or", "<": "lt", ">": "gt"}
# Every closer is optional, so that a failed match is never retried from a later position.
_STRING = r"""  "(?:[^"\\\n]|\\.)*+"? | `[^`]*+`? | '[^'\n]*+'?  """
_ACTION = rf"(?x) \{{\{{ (?!(?:-\s)?/\*) (?P<inside> (?: {_STRING} | [^{{}}] )*+ ) (?P<closer> \}}{{,2}} )"
_SELECTOR = r"""\.[^\W\d]\w*(?:-\w+)*|\[(?:[0-9]+|"[^"\\]*"|'[^'"\\]*')\]"""
_OPERAND = (
    rf"(?x) {_STRING} | (?<![\w.$)\]]) (?P<base> \$\w* | vars | runtime | context | ) (?P<path> (?:{_SELECTOR})++ )"
)


def unknown_function(name: Token) -> ExpressionError:
    word = brief(name.text)
    if word in ROOTS:
        return syntax_error(f"{word} needs a dot before it", name, f"write .{word}")
    hint = next((hint for words, hint in _INSTEAD.items() if word in words.split()), None)
    general = f"for a variable, write .vars.{word}; the only functions are {', '.join(sorted(FUNCTIONS))}"
    return syntax_error(f"Deck's templates have no function {word}", name, hint or general)


def operator_hint(text: str, error: ExpressionError) -> str | None:
    """Advice for an error that is at an operator or a subscript, which Go's templates lack."""
    if text.startswith("-}}", error.start):
        return "a trim marker needs a space before it, as in {{ .vars.name -}}"
    around = text[max(error.start - 1, 0) : error.start + 2]
    for operator, function in _OPERATORS.items():
        if operator in around and text.startswith(tuple(operator), error.start):
            return f"the function comes first: write {function} A B instead of A {operator} B"
    return {
        "!": "write not A instead of !A",
        "[": 'write index .vars.list 0, or index .vars.map "key"',
        "-": 'a key with a hyphen needs index, as in index .vars "my-key"; templates have no arithmetic',
        "/": "a comment is {{/* text */}}, with no space after {{; templates have no arithmetic",
        "#": "a comment is {{/* text */}}",
        ",": "separate arguments with spaces, as in eq A B",
        "(": "a function is called without parentheses, as in len .vars.list",
    }.get(text[error.start : error.start + 1])


def rewritten(text: str) -> str:
    """The text with a missing dot or brace added, subscripts turned into `index`, and 'text' in double quotes."""
    # Inside range and with, the dot is no longer the root.
    root = "$" if re.search(r"\b(?:range|with)\b", text) else ""

    def action(match: re.Match[str]) -> str:
        # ${{ }} is GitHub's syntax, and may be meant for it.
        if not match["closer"] or text.endswith("$", 0, match.start()):
            return match[0]
        inside = match["inside"]
        return "{{" + re.sub(_OPERAND, lambda operand: _operand(operand, inside.strip("- "), root), inside) + "}}"

    return re.sub(_ACTION, action, text)


def _operand(match: re.Match[str], action: str, root: str) -> str:
    if match["path"] is None:
        is_text = match[0][0] == match[0][-1] == "'" and len(match[0]) != 3 and not {'"', "\\"} & set(match[0])
        return f'"{match[0][1:-1]}"' if is_text else match[0]
    base = f"{root}.{match['base']}" if match["base"] in ROOTS else match["base"]
    selectors = re.findall(_SELECTOR, match["path"])
    if re.search(r"\.\w+-[0-9]+(?![\w-])", match["path"]):  # .count-1 may be meant as arithmetic
        return match[0]
    while selectors and selectors[0][1:].isidentifier():
        base += selectors.pop(0)
    if not selectors:
        return base
    call = " ".join(("index", base or ".", *_keys(selectors)))
    return call if match[0] == action else f"({call})"


def _keys(selectors: list[str]) -> Iterator[str]:
    for selector in selectors:
        if selector[0] == ".":
            yield f'"{selector[1:]}"'
        else:
            yield f'"{selector[2:-2]}"' if selector[1] == "'" else selector[1:-1]
