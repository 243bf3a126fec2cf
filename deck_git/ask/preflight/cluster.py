"""What decides whether a new Kubernetes cluster comes out right. It is read or asked, and never invented."""

import re
from collections.abc import Collection, Mapping
from typing import NamedTuple

from deck_git.ask.preflight.names import FLAGS
from deck_git.ask.subject import Subject
from deck_git.ask.suggest.ranking import families_named
from deck_git.errors import DeckGitError
from deck_git.plan.plan import Check, Family, FamilyCheck, HostsCheck, Phase, Question, StepCheck

KIND, COUNT, ROLES, FAMILY = "topology.kind", "topology.nodeCount", "topology.roleModel", "runtime.platformFamily"
Facts = Mapping[str, str]

_KUBERNETES = r"kubeadm|kubernetes|k8s|쿠버네티스"
_BUILD = r"bootstraps?|init(?:iali[sz]es?)?|sets? ?up|installs?|builds?|deploys?|provisions?|creates?|brings? up"
# Words that may describe a Kubernetes cluster. "A Redis cluster" is another thing.
_DESCRIBED = (
    r"(?:(?:an?|new|small|minimal|simple|basic|test|lab|production|grade|offline|air|gapped|airgapped|single|multi|ha|highly"
    r"|high|availab\w+|v?\d[\w.]*|one|two|three|four|five|six|seven|nodes?|control|planes?|masters?|workers?|and"
    rf"|(?:rhel|rocky|alma|centos|ubuntu|debian)[\w.]*|{_KUBERNETES}),?[\s-]+){{0,10}}"
)
_CLUSTER = (
    rf"(?:{_KUBERNETES})\s*(?:v?[\d.]+\s*)?(?:cluster|클러스터|init\b|bootstrap|구축)"
    r"|kubeadm\s*(?:workflow|scenario|워크플로)(?!\s+(?:that|which|to|for)\s+(?:reset|upgrad|join|renew|check|verif))"
    rf"|(?:^|\b(?:{_BUILD}|make|plan|need|want|(?:scenario|workflow) for)\s+){_DESCRIBED}"
    r"cluster\b(?![ -]?(?:config|dir|file|user|name|wide|role|health|check|status))"
    rf"|\b(?:{_BUILD})\s+(?:kubernetes|k8s)\s*(?:$|[.,]|(?:on|with|using|for|v?\d)\b)"
    r"|클러스터를?\s*(?:구축|구성|설치|만들)|노드\s*클러스터(?![에의])"
)
# Work on a cluster that is there already: "on the cluster", "upgrade the cluster".
_UPKEEP = (
    r"\b(?:upgrad\w+|reset\w*|verif\w+|check\w*|back\w* ?up|drain\w*|tears? down|wait\w*|existing|on|in|to|of"
    r"|(?<!scenario )(?<!workflow )for)\s+"
    rf"(?:(?:an?|the|our|whether|that|every|each|node|of)\s+){{0,4}}(?:{_KUBERNETES})|업그레이드|초기화|점검"
)
_NUMBERS = {word: str(n) for n, word in enumerate(("one", "two", "three", "four", "five", "six", "seven"), 1)}
_NUMBER = rf"(?<![\w.])(\d{{1,3}}|{'|'.join(_NUMBERS)})"
_CONTROL = r"control[ -]?planes?|masters?|cps?\b|컨트롤\s?플레인|마스터"
_WORKER = r"workers?|워커"
_KINDS = {
    "ha": r"\bha\b|high(?:ly)?[ -]availab|고가용",
    "single-node": r"single[ -]?(?:node|host)|all-in-one|단일\s?노드|싱글\s?노드",
    "multi-node": r"multi[ -]?node|멀티\s?노드|다중\s?노드",
}
_ROLE_MODEL = r"all-cp|([1-9]\d?)cp(?:-(\d{0,3})workers?|-ha)?"
_VALID = {KIND: "single-node|multi-node|ha", COUNT: r"[1-9]\d{0,3}", ROLES: _ROLE_MODEL, FAMILY: "rhel|debian|both"}


class Shape(NamedTuple):
    """None where it is not known yet."""

    kind: str | None
    nodes: int | None
    control_planes: int | None


class Consequences(NamedTuple):
    phases: tuple[Phase, ...] = ()
    assumptions: tuple[str, ...] = ()
    checks: tuple[Check, ...] = ()


def builds_cluster(request: str) -> bool:
    shaped = re.search(_KUBERNETES, request, FLAGS) and KIND in facts_in(request)
    return bool(shaped or re.search(_CLUSTER, request, FLAGS)) and not re.search(_UPKEEP, request, FLAGS)


def facts_in(request: str) -> dict[str, str]:
    kind = next((kind for kind, words in _KINDS.items() if re.search(words, request, FLAGS)), None)
    control, workers = _count(_CONTROL, request), _count(_WORKER, request)
    # In "워커 노드 2대", the two are workers and not all the nodes.
    nodes = _count(r"nodes?|hosts?|machines?|(?<!워커 )(?<!마스터 )노드", request)
    if control and workers is not None:
        nodes = control + workers
    elif nodes and workers and nodes > workers:
        control = nodes - workers
    kind = kind or (None if nodes or control or not workers else "multi-node")
    return _topology(kind, nodes, control) | _family(families_named(request))


def _count(noun: str, request: str) -> int | None:
    after = re.search(rf"(?:{noun})(?: 노드)?\s*(\d{{1,3}})\s*[대개]", request, FLAGS)
    match = after or re.search(rf"{_NUMBER}(?:[ -]|[대개]의? )?(?:{noun})", request, FLAGS)
    return int(_NUMBERS.get(match[1].lower(), match[1])) if match else None


def _topology(kind: str | None, nodes: int | None, control: int | None) -> dict[str, str]:
    if not kind and (nodes or (control or 0) > 1):
        kind = "ha" if (control or 0) > 2 else "single-node" if nodes == 1 else "multi-node"
    facts = {KIND: kind, COUNT: nodes, ROLES: control and f"{control}cp-workers"}
    return {id: str(value) for id, value in facts.items() if value}


def _family(families: Collection[str]) -> dict[str, str]:
    return {FAMILY: "both" if len(families) > 1 else min(families)} if families else {}


def facts_of(subject: Subject) -> dict[str, str]:
    """What the workspace's hosts, settings and steps already say."""
    workspace, fleet = subject.workspace, subject.analysis.dry_run.fleet
    roles = {name: role for role, targets in fleet.roles.items() for name in fleet.names(targets)}
    hosts = [roles.get(name, name) for name in fleet.names(fleet.listed)]
    control = sum(bool(re.match(_CONTROL, host, FLAGS)) for host in hosts)
    families = {family for who in workspace.settings.scenarios.values() for family in who.os}
    if not families:
        families = {step.kind.family for step in workspace.steps if step.kind and step.kind.family}
        conditions = [via.when for each in workspace.workflows for via in each.imports]
        families.update(families_named(" ".join([*conditions, *(step.when for step in workspace.steps)])))
    return _topology(None, len(hosts), control) | _family(families)


def normal_answer(id: str, value: str) -> str:
    """An answer to one of these questions in its one spelling."""
    answer = re.sub(r"[\s_]+", "-", value.strip().lower())
    if id == FAMILY and (named := facts_in(value).get(FAMILY)):
        return named
    if not re.fullmatch(_VALID[id], answer, re.ASCII):
        options = ", ".join(_question(id, None).options)
        raise DeckGitError(f"{value.strip() or 'nothing'} does not answer {id}; answers are such as {options}")
    return answer


def shape_of(facts: Facts) -> Shape:
    """Raises if the facts contradict each other."""
    said = {id: normal_answer(id, facts[id]) for id in (KIND, COUNT, ROLES) if id in facts}
    kind, nodes = said.get(KIND), int(said[COUNT]) if COUNT in said else None
    roles = re.fullmatch(_ROLE_MODEL, said.get(ROLES, ""))
    control = int(roles[1]) if roles and roles[1] else None
    total = control + int(roles[2]) if control and roles and roles[2] else None
    nodes = nodes or total or (1 if kind == "single-node" else None)
    kind = kind or ("single-node" if nodes == 1 else None)
    control = control or (nodes if roles or nodes == 1 else None)
    least = max(control or 1, {"multi-node": 2, "ha": 3}.get(kind or "", 1))
    too_many = kind == "single-node" and nodes != 1
    if (nodes and nodes < least) or too_many or total not in (None, nodes) or (kind == "ha" and control == 1):
        given = ", ".join(f"{id}={value}" for id, value in said.items())
        raise DeckGitError(f"these do not fit together: {given}; answer again whichever is wrong")
    return Shape(kind, nodes, control)


def questions(facts: Facts) -> list[Question]:
    """Those that the facts leave open."""
    shape = shape_of(facts)
    known = {KIND: shape.kind, COUNT: shape.nodes, ROLES: shape.control_planes or facts.get(ROLES)}
    return [_question(id, shape.kind) for id, value in (known | {FAMILY: facts.get(FAMILY)}).items() if not value]


def _question(id: str, kind: str | None) -> Question:
    counts = {"multi-node": ("3", "2", "5"), "ha": ("3", "5", "6")}.get(kind or "", ("1", "3", "5"))
    roles = ("1cp-workers", "3cp-workers", "all-cp")[kind == "ha" :]
    text, options = {
        KIND: ("What shape has the cluster?", ("single-node", "multi-node", "ha")),
        COUNT: ("How many nodes has it in all? Any number will do.", counts),
        ROLES: ("How many of the nodes are control planes (cp)? The rest are workers.", roles),
        FAMILY: ("Which OS family do the nodes run?", ("rhel", "debian")),
    }[id]
    return Question(id=id, question=text, options=options)


def is_cluster_question(id: str) -> bool:
    return id in _VALID


def consequences(facts: Facts) -> Consequences:
    """What a plan for this cluster promises, as far as its shape is known."""
    kind, nodes, control = shape_of(facts)
    every: tuple[Family, ...] = ("debian", "rhel")
    checks: list[Check] = [FamilyCheck(type="os", family=each) for each in every if facts.get(FAMILY) in (each, "both")]
    checks.append(StepCheck(type="step", kind="InitKubeadm"))
    assumptions = ["The nodes have no internet: prepare.yaml downloads whatever they install."]
    roles = {"node" if kind == "single-node" else "control-plane": ("init", "create the cluster with kubeadm")}
    if kind in ("multi-node", "ha"):
        checks.append(StepCheck(type="step", kind="JoinKubeadm", hosts=(nodes or 2) - 1))
        checks += [HostsCheck(type="hosts", count=nodes)] if nodes else []
        assumptions.append("Host names and addresses that vars.yaml lacks are placeholders, to be set before use.")
        roles |= {"other control planes": ("join", "join as a control plane")} if (control or 1) > 1 else {}
        roles |= {"worker": ("join", "join the cluster")} if not nodes or control != nodes else {}
    common = [("host", "swap, kernel modules and parameters"), ("runtime", "containerd, images and the kubelet")]
    phases = (Phase(role=role, name=n, purpose=why) for role, last in roles.items() for n, why in (*common, last))
    return Consequences(tuple(phases), tuple(assumptions), tuple(checks))
