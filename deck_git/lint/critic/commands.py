"""Commands that a typed step covers. Deck checks a typed step's fields, and the dry run sees what it does."""

from collections.abc import Callable, Iterator

from deck_git.deck.field import Field
from deck_git.deck.run import RunStep
from deck_git.deck.spelling import listed
from deck_git.lint.facts.milestones import kubeadm_action
from deck_git.lint.facts.shell import PACKAGE_MANAGERS, Call, question
from deck_git.lint.finding import Severity
from deck_git.lint.rules import Problem, step_rule

_SERVICE_ACTIONS = ("start", "stop", "restart", "reload", "enable", "disable")
_KUBEADM = {"init": "InitKubeadm", "join": "JoinKubeadm", "reset": "ResetKubeadm"}
_PACKAGES = {"install": "InstallPackage", "update": "RefreshRepository", "makecache": "RefreshRepository"}
# Not kinds: a call that no kind covers, one that prints fixed text, and one that needs no step of its own.
_NONE, _TEXT, _INCIDENTAL = "", "text", "incidental"


def _systemctl(call: Call) -> str:
    action = "".join(call.operands[:1])
    if action in _SERVICE_ACTIONS and not call.has("HM", "--user", "--no-block"):
        return "ManageService"
    return _INCIDENTAL if action == "daemon-reload" else _NONE


def _packages(call: Call) -> str:
    action, *rest = call.operands or [""]
    upgrades = action == "update" and call.program in ("dnf", "yum")
    return _NONE if upgrades or any("/" in word for word in rest) else _PACKAGES.get(action, _NONE)


def _tar(call: Call) -> str:
    """ExtractArchive reads only gzip, and cannot strip folders."""
    letters = "".join(call.arguments[:1])
    extracts = call.has("x", "--extract") or (letters.isalpha() and "x" in letters)
    gzip = any(word.endswith((".gz", ".tgz")) for word in call.arguments)
    return "ExtractArchive" if extracts and gzip and not call.has("", "--strip-components", "--transform") else _NONE


def _copy(call: Call) -> str:
    return "CopyFile" if len(call.operands) == 2 and not call.has("rRanl", "--recursive", "--archive") else _NONE


def _when(test: Callable[[Call], object], kind: str) -> Callable[[Call], str]:
    return lambda call: kind if test(call) else _NONE


_COVERED: dict[str, Callable[[Call], str]] = {
    "systemctl": _systemctl,
    "tar": _tar,
    "cp": _copy,
    "kubeadm": lambda call: _KUBEADM.get(kubeadm_action(call), _NONE),
    "mkdir": lambda call: "EnsureDirectory",
    "swapoff": lambda call: "Swap",
    "modprobe": _when(
        lambda call: not call.has("rn", "--remove") and "=" not in "".join(call.operands), "KernelModule"
    ),
    "sysctl": _when(lambda call: call.has("p", "--system", "--load") or "=" in "".join(call.operands), "Sysctl"),
    "ln": _when(lambda call: call.has("s", "--symbolic"), "CreateSymlink"),
    "ctr": _when(lambda call: "import" in call.operands, "LoadImage"),
    "curl": _when(lambda call: call.has("oO", "--output") and not call.has("XdHuIw"), "CopyFile"),
    "wget": _when(lambda call: not call.has("r", "--spider"), "CopyFile"),
    "echo": lambda call: _TEXT,
    "printf": lambda call: _TEXT,
    "cat": _when(lambda call: not call.arguments, _TEXT),
    ">": lambda call: "WriteFile",
    "set": lambda call: _INCIDENTAL,
    **dict.fromkeys(PACKAGE_MANAGERS, _packages),
}


@question(*_COVERED, otherwise=(_NONE,))
def _kinds(call: Call) -> Iterator[str]:
    # `$_` is a template's unknown part, which a typed step takes as well. What a shell expands, it does not.
    needs_shell = not call.sure or call.patterns or "$" in "".join(call.arguments).replace("$_", "")
    yield _NONE if needs_shell else _COVERED[call.program](call)


@step_rule("command-has-kind", Severity.ADVISORY, "Command")
def command_has_kind(step: RunStep) -> Iterator[Problem]:
    """Typed steps cover all that a Command does. They can be run twice, and the dry run checks their fields.

    -- {id: restart-agent, kind: Command, spec: {command: [systemctl, restart, agent]}}
    +- {id: restart-agent, kind: ManageService, spec: {name: agent, state: restarted}}
    """
    answers = dict.fromkeys(_kinds.ask(step.spec["command"], Field.sample))
    kinds = [kind for kind in answers if kind not in (_TEXT, _INCIDENTAL)]
    # Beside another program, a redirection may take that program's output.
    if kinds and _NONE not in kinds and ("WriteFile" not in kinds or (len(kinds) == 1 and _TEXT in answers)):
        message = f"{listed(kinds)} can do what this Command does"
        yield Problem(step.place(step.spec["command"]), message, f"deck-git schema {kinds[0]} shows its fields")
