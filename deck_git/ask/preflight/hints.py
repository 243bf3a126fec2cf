"""Finds the files that hold what a request speaks of, where it names none."""

import re
from collections.abc import Collection

from deck_git.ask.preflight.names import FLAGS, LEAD_IN, stem_of, word_in
from deck_git.ask.subject import Subject
from deck_git.deck.layout import VARS
from deck_git.deck.values import leaves
from deck_git.lint.judge import judge
from deck_git.masking import words_of
from deck_git.plan.plan import is_workflow_path
from deck_git.plan.scope import is_component, is_scenario

CHANGE = (
    rf"{LEAD_IN}(?:change|update|modify|edit|fix|bump|raise|lower|increase|decrease|switch|replace|refactor|split|rename|remove"
    r"|delete|move|set(?! ?up)(?=.{1,80} to ))"
)

_MOST_VALUES = 20
_MENDS = (
    r"\b(?:fix|mend|resolve)\s+(?:\w+\s+){0,3}(?:errors?|findings?|warnings?|problems?|lint)\b"
    r"|(?:오류|에러|경고)\S*\s*(?:고쳐|수정|해결)"
)
# What is changed: "the pause image" in English, and "pause 이미지를" in Korean.
_OBJECT = (
    rf"{CHANGE}\s+(?:(?:the|our|default|variable|value of)\s+)*([\w .-]{{1,60}}?)"
    r"(?:\s+(?:to|from|with|in|of|for|on|so|and|variable|value)\b|\s*[,;:]|\W*$)"
    r"|^\s*([\w .-]{1,60})[가-힣 ]{0,12}[을를].{0,80}(?:수정|변경|바꿔|올려)"
)


def hinted_files(request: str, subject: Subject) -> list[str]:
    """The surest kind of hint that matches decides."""
    holders = _holders_of_object(request, subject)
    tiers = (
        [VARS] * changes_hosts(request, subject),
        _holders_of_steps(request, subject),
        [VARS] * bool(_variables_named(request, subject)),
        _mentioned(request, subject),
        _holders_of(_values(request), subject),
        [VARS] if VARS in holders else holders,
    )
    return list(dict.fromkeys(next(filter(None, tiers), [])))


def related_files(request: str, subject: Subject) -> list[str]:
    """Every file that some hint points to, with those that read a variable that the request names."""
    texts = {*_values(request), *_variables_named(request, subject)}
    found = [*_holders_of_steps(request, subject), *_mentioned(request, subject), *_holders_of(texts, subject)]
    return list(filter(is_workflow_path, dict.fromkeys([*found, *_holders_of_object(request, subject)])))


def faulty_files(request: str, subject: Subject) -> list[str]:
    """The files with findings, if the request is to mend those."""
    if not re.search(_MENDS, request, FLAGS):
        return []
    verdict = judge(subject.snapshot, [subject.root])
    findings = verdict.findings if re.search(r"warning|finding|경고", request, FLAGS) else verdict.blocking
    paths = dict.fromkeys(subject.name(finding.path) for finding in findings or verdict.findings)
    return [path for path in paths if path in subject.files and is_workflow_path(path)]


def changes_hosts(request: str, subject: Subject) -> bool:
    """Whether it adds or removes a host, as "add worker-3" does where there is a worker-2."""
    stems = {re.escape(name.rstrip("0123456789-")) for name in subject.workspace.variables.hosts[1:]}
    host = rf"(?:(?:host|node)\s+\S*\d|(?:{'|'.join(stems)})-?\d+\b)"
    wording = (
        rf"{LEAD_IN}(?:add|remove)\s+(?:(?:an?|the|new|host|node|worker)\s+){{0,3}}{host}|{host}.{{0,40}}[을를]\s*추가"
    )
    return bool(stems and re.search(wording, request, FLAGS))


def _holders_of_steps(request: str, subject: Subject) -> list[str]:
    steps = (step for step in subject.workspace.steps if step.id and word_in(step.id, request))
    return [subject.name(step.place.document.path) for step in steps]


def _mentioned(request: str, subject: Subject) -> list[str]:
    workflows = (path for path in subject.files if is_scenario(path) or is_component(path))
    return [path for path in workflows if word_in(stem_of(path), request)]


def _values(request: str) -> list[str]:
    """Paths, versions and addresses."""
    return re.findall(r"(?<![\w./-])(?:/[\w./-]*\w|v?\d+(?:\.\d+){2,3})", request, FLAGS)[:_MOST_VALUES]


def _holders_of(texts: Collection[str], subject: Subject) -> list[str]:
    documents = subject.workspace.documents
    return [subject.name(each.path) for each in documents if any(text in each.text for text in texts)]


def _variables_named(request: str, subject: Subject) -> set[str]:
    """`kubernetesVersion` and `kubernetes.version` are both named by "the Kubernetes version"."""
    variables = subject.workspace.variables
    paths = {path for layer in (variables.shared, *variables.own) for path, _ in leaves(layer)}
    spelt = {name: words_of(name) for path in paths if (name := ".".join(key for key in path if isinstance(key, str)))}
    said = " " + " ".join(words_of(word) for word in request.split()) + " "
    return {name for name, words in spelt.items() if " " in words and f" {words} " in said}


def _holders_of_object(request: str, subject: Subject) -> list[str]:
    """The files with a line that has every word of the thing to change, as `podNetworkCIDR` has "pod CIDR"."""
    match = re.search(_OBJECT, request, FLAGS)
    wanted = set(words_of(match[1] or match[2]).split()) if match else set()

    def holds(line: str) -> bool:
        code = line.partition("#")[0]
        if not all(word in code.lower() for word in wanted):
            return False
        return wanted <= {word for part in code.split() for word in words_of(part).split()}

    documents = subject.workspace.documents if wanted else ()
    return [subject.name(each.path) for each in documents if any(map(holds, each.lines))]
