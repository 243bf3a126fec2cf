"""`.deck-git.yaml`: what the operator knows about the site, in place of the dry run's assumptions."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, Literal, NamedTuple, TypeAlias, get_args

FAMILIES = ("debian", "rhel")
ARCHITECTURES = ("amd64", "arm64")
InputType: TypeAlias = Literal["string", "bool", "list", "any"]
_NOTHING: Mapping[str, Any] = MappingProxyType({})


class Assignment(NamedTuple):
    """Who runs a scenario. An empty field leaves the assumption in place."""

    hosts: tuple[str, ...] = ()  # names or shell patterns
    os: tuple[str, ...] = ()
    arch: tuple[str, ...] = ()


class Settings(NamedTuple):
    inputs: Mapping[str, InputType] = _NOTHING  # a variable's dotted name to its type
    vars_files: tuple[str, ...] = ()
    prepare_vars: Mapping[str, str] = _NOTHING
    scenarios: Mapping[str, Assignment] = _NOTHING  # by name or shell pattern
    domains: tuple[str, ...] = ()
    deck_version: str | None = None
    rules: Mapping[str, str] = _NOTHING


def _names(description: str, *choices: str) -> dict[str, Any]:
    item = {"type": "string", "enum": list(choices)} if choices else {"type": "string", "minLength": 1}
    return {"description": description, "type": "array", "items": item}


def _table(description: str, values: dict[str, Any]) -> dict[str, Any]:
    return {"description": description, "type": "object", "additionalProperties": values}


def _fields(**properties: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "additionalProperties": False, "properties": properties}


SCHEMA = _fields(
    version={"description": "The format of this file.", "const": 1},
    inputs={
        "description": "Variables given at run time: a list of names, which are text, or a map from name to type.",
        "type": ["array", "object"],
        "items": {"type": "string", "minLength": 1},
        "additionalProperties": {"type": "string", "enum": list(get_args(InputType))},
    },
    varsFiles=_names("The files that Deck is given with -f, relative to workflows/."),
    prepareVars=_table("The values that prepare is given with --var.", {"type": "string"}),
    scenarios=_table(
        "Who runs each scenario, by its name or a pattern.",
        _fields(
            hosts=_names("Names from `hosts` in vars.yaml, or patterns."),
            os=_names("OS families.", *FAMILIES),
            arch=_names("Architectures.", *ARCHITECTURES),
        ),
    ),
    domains=_names("Domains that the site itself serves."),
    deckVersion={"description": "Deck's version on site.", "type": "string", "pattern": r"^v?[0-9]+\.[0-9]+\.[0-9]+$"},
    rules=_table("A severity for a rule, by its id.", {"type": "string", "enum": ["blocking", "advisory", "off"]}),
)


def settings_from(written: Mapping[str, Any]) -> Settings:
    """From a value that fits SCHEMA."""
    inputs = written.get("inputs", {})
    return Settings(
        inputs=dict.fromkeys(inputs, "string") if isinstance(inputs, list) else inputs,
        vars_files=tuple(written.get("varsFiles", ())),
        prepare_vars=written.get("prepareVars", {}),
        scenarios={
            name: Assignment(**{key: tuple(names) for key, names in who.items()})
            for name, who in written.get("scenarios", {}).items()
        },
        domains=tuple(written.get("domains", ())),
        deck_version=written.get("deckVersion"),
        rules=written.get("rules", {}),
    )
