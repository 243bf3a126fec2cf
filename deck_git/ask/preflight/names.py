"""Finds the files that a request names, in English or Korean."""

import posixpath
import re
from collections.abc import Iterable

from deck_git.ask.subject import Subject
from deck_git.deck.layout import COMPONENTS, PREPARE, SCENARIOS, VARS, WORKFLOWS, YAML_SUFFIXES
from deck_git.plan.plan import is_workflow_path, is_yaml
from deck_git.plan.scope import is_component, is_scenario

# With ASCII's idea of a word, a Korean particle that touches a name is not part of it.
FLAGS = re.IGNORECASE | re.ASCII
# What may stand before a request's verb.
LEAD_IN = (
    r"^\s*(?:(?:please|(?:can|could|would) you|(?:i|we)(?: want|'d like| would like| need)(?: you)? to"
    r"|in (?:the )?(?:(?:scenario|component) \S+|\S+(?: scenario,?| component,?)?))\s+){0,4}"
)

_NAME = r"[a-z0-9](?:[\w./-]{0,80}[a-z0-9])?"
_START = r"(?<![\w./-])"
_FILE = rf"{_START}(?:\./)?({_NAME}\.ya?ml)(?![\w/-]|\.\w)"
_NOUNS = {SCENARIOS: "(?:scenario|시나리오)", COMPONENTS: "(?:component|컴포넌트)"}
_QUOTED = rf"[`'\"“‘]({_NAME})[`'\"”’]"  # noqa: RUF001
_CALLED = rf"(?:named|called|name:?)\s+[`'\"“]?({_NAME})"
_NOT_A_NAME = (
    r"an?|the|this|that|these|which|who|where|when|whose|to|for|with|without|in|into|on|of|from|by|as|at|and|or|so|"
    r"is|it|its|if|should|must|will|can|does|has|needs?|only|just|also|one|two|each|every|all|any|no|my|our|your|"
    r"new|another|other|same|separate|single|second|first|own|existing|current|simple|small|tiny|short|minimal|basic|"
    r"valid|working|reusable|shared|common|offline|air-?gapped|deck|yaml|file|named?|called|like|please|about|"
    r"add|create|write|make|edit|change|update|fix|delete|remove|rename|explain|review|kubeadm|kubernetes|k8s|"
    r"cluster|ha|\w+-node|(?:rhel|ubuntu|debian|rocky)[\d.]*|\d+"
)
_A_VERB = r"[a-z]{2,}ing|(?:create|install|write|make|set|run|add|load|start|enable|disable|use|fail|check)s"
_LOOSE_NAMES = (
    rf"^(?:create|add|write)\s+{_FILE}",
    rf"\bworkflow\s+(?!(?:{_A_VERB})\b)({_NAME})",
    rf"\.ya?ml,?\s+{_CALLED}",
)


def named_files(request: str, subject: Subject) -> list[str]:
    """The files that a request clearly names, in its own order. They need not exist."""
    found = [(match.start(), _file_at(match, subject)) for match in re.finditer(_FILE, request, FLAGS)]
    for folder, noun in _NOUNS.items():
        found += _beside(noun, folder, request, subject)
    # A name with a hyphen is no plain word. Where a scenario and a component share one, the scenario is meant.
    taken = {stem_of(path) for _, path in found}
    stems = {stem_of(path): path for path in subject.files if is_scenario(path) or is_component(path)}
    for stem, path in stems.items():
        if "-" in stem and stem not in taken and (match := word_in(stem, request)):
            found.append((match.start(), path))
    return list(dict.fromkeys(path for _, path in sorted(found) if is_workflow_path(path)))


def _file_at(match: re.Match[str], subject: Subject) -> str:
    """Empty for a file that is none of the workspace's, such as a config file to write on a host."""
    name = match[1].removeprefix(f"{subject.root}/") if subject.root else match[1]
    known = [path for path in (*subject.files, VARS, PREPARE) if f"/{path}".lower().endswith(f"/{name.lower()}")]
    if known:
        return min(known, key=lambda path: (not path.endswith(name), not is_scenario(path), len(path)))
    if name.startswith(("scenarios/", "components/")):
        return f"{WORKFLOWS}/{name}"
    return name if is_scenario(name) or is_component(name) else ""


def _beside(noun: str, folder: str, request: str, subject: Subject) -> Iterable[tuple[int, str]]:
    whole = f"(?:{noun}|workflow)" if folder == SCENARIOS else noun
    certain = [rf"{whole}(?: file)?,?\s+{_CALLED}", rf"{whole}\s+{_QUOTED}", rf"{_QUOTED}\s*{whole}"]
    certain.append(rf"{_START}({_NAME})[`'\"]?\s*이?라는\s*(?:이름의\s*)?(?:새\s*)?{noun}")
    if folder == SCENARIOS:
        certain += [rf"\b(?:name|call) it\s+[`'\"]?({_NAME})", rf"시나리오\s*이름은\s*[`'\"]?({_NAME})"]
    certain.append(rf"{noun}\s*[:,(]\s*({_NAME})\s*(?:[,)]|\.?$)")
    two = rf"\b(?:add|create|write)\s+(?:two\s+)?{noun}s,?\s+(?:named\s+|called\s+)?"
    certain += [rf"{two}({_NAME})\s+and\s+{_NAME}", rf"{two}{_NAME}\s+and\s+({_NAME})"]
    found = [match for pattern in certain for match in re.finditer(pattern, request, FLAGS)]
    # "The upgrade scenario" names a file that is there, but "a time sync scenario" only describes one.
    before = (match for match in _words_before(noun, request) if not _overlaps(match, found))
    found += (match for match in before if _in_folder(folder, match[1], subject) in subject.files)
    after = re.finditer(rf"{_START}{noun}[ ]+({_NAME})", request, FLAGS)
    likely = (match for match in after if _is_name(match[1]) and not re.fullmatch(_A_VERB, match[1], FLAGS))
    found += (match for match in likely if not _overlaps(match, found))
    return ((match.start(1), _in_folder(folder, match[1], subject)) for match in found)


def _words_before(noun: str, request: str) -> Iterable[re.Match[str]]:
    return (
        match for match in re.finditer(rf"{_START}({_NAME})[ ]?{noun}(?!\w|/)", request, FLAGS) if _is_name(match[1])
    )


def describing_word(request: str) -> str | None:
    """What a new scenario is likely to be called: the `ntp` of "an ntp scenario", or of "create ntp.yaml"."""
    before = _words_before(_NOUNS[SCENARIOS], request)
    loose = (match for pattern in _LOOSE_NAMES for match in re.finditer(pattern, request, FLAGS))
    words = (re.sub(r"\.ya?ml$", "", match[1].lower()) for match in (*before, *loose))
    return next((word for word in words if re.fullmatch(r"[a-z0-9-]+", word) and _is_name(word)), None)


def _is_name(word: str) -> bool:
    return not re.fullmatch(_NOT_A_NAME, word, FLAGS)


def _overlaps(match: re.Match[str], others: list[re.Match[str]]) -> bool:
    return any(match.start() < other.end() and other.start() < match.end() for other in others[:50])


def _in_folder(folder: str, name: str, subject: Subject) -> str:
    name = name.rpartition(f"{posixpath.basename(folder)}/")[2]
    stem = (posixpath.splitext(name)[0] if is_yaml(name) else name).lower()
    there = [path for path in subject.files if path.startswith(f"{folder}/") and path.endswith(YAML_SUFFIXES)]
    known = (path for path in there if posixpath.splitext(path)[0].lower().endswith(f"/{stem}"))
    return min(known, key=len, default=f"{folder}/{name if is_yaml(name) else f'{name}.yaml'}")


def stem_of(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0]


def word_in(word: str, request: str) -> re.Match[str] | None:
    if word.lower() not in request.lower():  # far quicker than a pattern for each of thousands of steps
        return None
    return re.search(rf"{_START}{re.escape(word)}(?![\w/-]|\.\w)", request, FLAGS)


def removes(request: str, path: str) -> bool:
    """Whether a request deletes or renames this file itself, and not a part of it."""
    noun = r"(?:scenario|component|workflow|file|시나리오|컴포넌트|파일)"
    name = rf"[`'\"]?(?:[\w.-]+/)*{re.escape(stem_of(path))}(?:\.ya?ml)?[`'\"]?"
    whole = rf"(?:the\s+)?(?:(?:old|unused|obsolete)\s+)?(?:{noun}\s+)?{name}(?:\s*{noun})?"
    english = rf"\b(?:delete|remove|drop|rename)\s+{whole}\s*(?:$|[,;:]|\.(?!\w)|(?:and|to|as|since|because)\b)"
    return bool(re.search(rf"{english}|{_START}{whole}\s*[을를]?\s*(?:삭제|제거|지워)", request, FLAGS))


def new_name(request: str, path: str) -> str | None:
    """The path that "rename X to Y" gives a file."""
    match = re.search(rf"\brename\b.{{1,200}}?\s(?:to|as)\s+[`'\"]?({_NAME})", request, FLAGS)
    if not match or not removes(request, path):
        return None
    renamed = f"{posixpath.dirname(path)}/{stem_of(match[1]) if is_yaml(match[1]) else match[1]}.yaml"
    return match[1] if is_workflow_path(match[1]) else renamed if is_workflow_path(renamed) else None
