"""Tells the steps that destroy something on a host, which a reviewer must not overlook."""

import re
from functools import partial

from deck_git.deck.field import Field
from deck_git.deck.spread import Probe, Targets, explore
from deck_git.deck.values import Value, as_json
from deck_git.deck.walk import Rendered

_DESTRUCTIVE = (
    r"(?<![\w.-])(?:rm|shred|wipefs|mkfs(?:\.\w+)?|dd|truncate|blkdiscard|sgdisk|(?:lv|vg|pv)remove|userdel"
    r"|reboot|poweroff|shutdown)(?![\w./-])"
    r"|\b(?:kubeadm|kubectl|helm|ctr|crictl|docker|podman|apt|apt-get|dnf|yum|find|iptables)\s[^;&|\n]{0,200}?"
    r"(?<![\w./-])(?:reset|-?delete|drain|uninstall|rmi|prune|remove|purge|-F|--flush)(?![\w./-])"
)


def destructive_on(rendered: Rendered, everyone: Targets) -> Targets:
    return sum(targets for targets, destroys in explore(everyone, partial(_destroys, rendered)) if destroys)


def _destroys(rendered: Rendered, probe: Probe) -> bool:
    kind, spec = rendered.kind, Field(rendered.spec, probe)
    if kind.name == "Command":
        return spec["command"].through(_is_destructive)
    return kind.name == "ResetKubeadm" or any(touch.verb.startswith("deletes") for touch in kind.touches(spec))


def _is_destructive(command: Value) -> bool:
    words = as_json(command)
    return isinstance(words, list) and re.search(_DESTRUCTIVE, " ".join(map(str, words))) is not None
