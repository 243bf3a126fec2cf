"""The targets of a workspace: each host with each OS family and architecture, and who runs what."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import cached_property, lru_cache
from itertools import product

from deck_git.deck.spread import Probe, Spread, Targets, explore, spread_of
from deck_git.deck.values import Path, Unknown, Value, follow, seen_at
from deck_git.deck.variables import UNLISTED, Variables
from deck_git.settings import ARCHITECTURES, FAMILIES, Assignment, Settings

PLATFORMS = [(family, arch) for family in FAMILIES for arch in ARCHITECTURES]
DISTRIBUTIONS = {
    "debian": ("debian", "ubuntu"),
    "rhel": ("rhel", "centos", "rocky", "almalinux", "fedora", "ol", "amzn"),
}
UNAME = {"amd64": "x86_64", "arm64": "aarch64"}  # what `uname -m` and rpm call each architecture
_EACH = len(PLATFORMS)


def host_of(target: int) -> int:
    return target // _EACH


def platform_of(target: int) -> tuple[str, str]:
    """The OS family and the architecture."""
    return PLATFORMS[target % _EACH]


def of_host(host: int) -> Targets:
    return ((1 << _EACH) - 1) << host * _EACH


@lru_cache(maxsize=256)
def hosts_in(targets: Targets) -> tuple[int, ...]:
    # One hexadecimal digit holds a host's four platforms.
    return tuple(host for host, digit in enumerate(reversed(f"{targets:x}")) if digit != "0")


def _facts(family: str, arch: str) -> dict[str, Value]:
    others = frozenset(name for other, names in DISTRIBUTIONS.items() if other != family for name in names)
    release = {key: Unknown("string", f"<os.{key}>") for key in ("version", "versionId", "release")}
    names = {key: Unknown("string", f"<os.{key}>", others) for key in ("id", "idLike")}
    return {
        "os": {"name": "linux", "family": family, **names, **release},
        "arch": arch,
        "kernel": {"release": Unknown("string", "<kernel.release>")},
    }


HOST_FACTS = {platform: _facts(*platform) for platform in PLATFORMS}


class Fleet:
    def __init__(self, variables: Variables, settings: Settings) -> None:
        self.variables, self._settings = variables, settings
        self.everyone: Targets = (1 << len(variables.hosts) * _EACH) - 1
        self.unlisted = of_host(UNLISTED)
        self.listed = self.everyone & ~self.unlisted
        self.unusable = sum(map(of_host, variables.unusable))
        one_each = self.everyone // self.unlisted
        self._platforms = {platform: one_each << number for number, platform in enumerate(PLATFORMS)}
        self.by_family = Spread([(self.on(families=[family]), family) for family in FAMILIES])
        self.by_arch = Spread([(self.on(architectures=[arch]), arch) for arch in ARCHITECTURES])
        self._classes: dict[Path, Value] = {}
        self._groups: dict[tuple[Spread | Targets, ...], list[tuple[Targets, int]]] = {}

    def on(self, families: Iterable[str] = (), architectures: Iterable[str] = ()) -> Targets:
        """Every host's targets of these families and architectures; of all, where none is given."""
        chosen = set(product(families or FAMILIES, architectures or ARCHITECTURES))
        return sum(map(self._platforms.__getitem__, chosen))

    def names(self, targets: Targets) -> tuple[str, ...]:
        """The listed hosts among the targets, in the order of vars.yaml."""
        return tuple(map(self.variables.hosts.__getitem__, hosts_in(targets & self.listed)))

    def platforms(self, targets: Targets) -> list[str]:
        """The OS families and architectures that set these targets apart."""
        found = ([name for on, name in spread.variants if on & targets] for spread in (self.by_family, self.by_arch))
        return [names[0] for names in found if len(names) == 1]

    def only_family(self, targets: Targets) -> str | None:
        """The OS family, if the targets all have the same."""
        families = [family for on, family in self.by_family.variants if on & targets]
        return families[0] if len(families) == 1 else None

    def on_other_arch(self, targets: Targets) -> Targets:
        """The same hosts and OS families, each with the other architecture."""
        lower = self.by_arch.variants[0][0]
        return (targets & lower) << 1 | (targets & ~lower) >> 1

    def named(self, patterns: Iterable[str]) -> Targets:
        matched = {
            host
            for pattern in patterns
            for host, name in enumerate(self.variables.hosts)
            if host and (name == pattern or fnmatchcase(name, pattern))
        }
        return sum(map(of_host, matched))

    def whole_hosts(self, targets: Targets) -> Targets:
        """All the targets of each host that has one of these."""
        return sum(map(of_host, hosts_in(targets)))

    def classes(self, path: Path) -> Value:
        """A Spread that groups the hosts by what they have at a path of `vars`; a plain value if all agree."""
        if path not in self._classes:
            differing = self.setting(path)
            groups = [(self.everyone & ~differing, UNLISTED), *((of_host(host), host) for host in hosts_in(differing))]
            self._classes[path] = spread_of(
                (targets, seen_at(self.variables.of(host), path)) for targets, host in groups
            )
        return self._classes[path]

    def groups(self, splits: tuple[Spread | Targets, ...]) -> list[tuple[Targets, int]]:
        """The groups of targets that none of the splits divides, each with one of its targets."""

        def representative(probe: Probe) -> int:
            for split in splits:
                probe.split(split)
            return probe.target

        if splits not in self._groups:
            self._groups[splits] = list(explore(self.everyone, representative))
        return self._groups[splits]

    def setting(self, path: Path) -> Targets:
        """The hosts whose own entry has the first key of a path."""
        return self._setters.get(path[0], 0) if path else self.listed

    @cached_property
    def _setters(self) -> dict[str | int, Targets]:
        setters: dict[str | int, Targets] = {}
        for host, own in enumerate(self.variables.own):
            for key in own:
                setters[key] = setters.get(key, 0) | of_host(host)
        return setters

    @cached_property
    def roles(self) -> dict[str, Targets]:
        """The listed hosts by their `role` variable."""
        roles: dict[str, Targets] = {}
        for host in range(1, len(self.variables.hosts)):
            depth, role = follow(self.variables.of(host), ("role",))
            if depth and isinstance(role, str):
                roles[role] = roles.get(role, 0) | of_host(host)
        return roles

    def assignment(self, scenario: str) -> Assignment:
        """What the settings say about who runs a scenario. Its own name beats a pattern."""
        table = self._settings.scenarios
        patterns = (who for pattern, who in table.items() if fnmatchcase(scenario, pattern))
        return table.get(scenario) or next(patterns, Assignment())

    def runners(self, scenario: str) -> tuple[Targets, Targets]:
        """The targets that may run a scenario, and those of them that it is meant for."""
        who = self.assignment(scenario)
        meant = targets = (self.named(who.hosts) or self.listed or self.unlisted) & self.on(who.os, who.arch)
        if not who.hosts and (role := _one_named(scenario, self.roles)):
            meant &= self.roles[role]
        if not who.os and (family := _one_named(scenario, FAMILIES)):
            meant &= self.on([family])
        return targets, meant


def _one_named(scenario: str, candidates: Iterable[str]) -> str | None:
    """The candidate whose words are in a scenario's name, if there is exactly one."""

    def words(text: str) -> str:
        return "-" + "".join(word.removesuffix("s") + "-" for word in re.findall(r"[^\W_]+", text.lower()))

    found = [candidate for candidate in candidates if words(candidate) != "-" and words(candidate) in words(scenario)]
    longest = [one for one in found if not any(words(one) in words(other) for other in found if other != one)]
    return longest[0] if len(longest) == 1 else None
