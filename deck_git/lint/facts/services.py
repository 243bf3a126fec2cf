"""What steps do to systemd services, and which service a file belongs to."""

from collections.abc import Iterator

from deck_git.deck.field import Field
from deck_git.lint.facts.shell import Call, as_word, question

_STATES = {"started": "starts", "restarted": "restarts", "reloaded": "reloads", "stopped": "stops"}
_ACTIONS = {
    "start": "starts",
    "restart": "restarts",
    "reload-or-restart": "restarts",
    "try-restart": "reloads",
    "reload": "reloads",
    "stop": "stops",
    "enable": "enables",
    "is-active": "checks",
}
_UNIT_FOLDERS = ("/etc/systemd/system/", "/usr/lib/systemd/system/", "/lib/systemd/system/")


def unit_name(name: str) -> str:
    return name.strip().removesuffix(".service")


def service_actions(spec: Field) -> list[tuple[str, str]]:
    """Of a ManageService step: each verb with its service."""
    verbs = ["enables"] if spec["enabled"].flag() else []
    if verb := _STATES.get((spec["state"].text or "").lower()):
        verbs.append(verb)
    names = spec["names"].children() or [spec["name"]]
    return [(verb, unit_name(name.sample(as_word))) for name in names for verb in verbs]


@question("systemctl", "service")
def service_calls(call: Call) -> Iterator[tuple[str, str]]:
    # systemctl takes the action and then the names; service takes one name and then the action.
    operands = list(reversed(call.operands[:2])) if call.program == "service" else call.operands
    action, *names = operands or [""]
    actions = [action, "start"] if action == "enable" and call.has("", "--now") else [action]
    return ((_ACTIONS[each], unit_name(name)) for each in actions if each in _ACTIONS for name in names)


def services_of(path: str) -> list[tuple[str, str]]:
    """What writing a file does to which service, going by the usual places for units and configuration."""
    if path.startswith(_UNIT_FOLDERS):
        unit, _, below = path.partition("/system/")[2].partition("/")
        return [("configures", unit_name(unit.removesuffix(".d")))] if below else [("defines", unit_name(unit))]
    # containerd and Docker read certs.d anew for each pull.
    if not path.startswith("/etc/") or "/certs.d" in path:
        return []
    folder, _, below = path[len("/etc/") :].partition("/")
    name = below if folder in ("default", "sysconfig") else folder.partition(".")[0]
    return [("configures", name), ("configures", name + "d")]
