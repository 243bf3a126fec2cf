"""Steps of one run that come in the wrong order. What a run lacks may have been done by an earlier scenario."""

from collections.abc import Iterator
from itertools import pairwise

from deck_git.deck.run import Run, RunStep
from deck_git.lint.facts.histories import Deed, histories
from deck_git.lint.facts.milestones import anywhere, first_reaching, last_reaching, reaching
from deck_git.lint.finding import Severity
from deck_git.lint.rules import Problem, run_rule

_CONFIGURE = "ConfigureRepository"


def _together(one: RunStep, other: RunStep) -> bool:
    """Whether two steps both run. Two conditions that only the site can decide may exclude each other."""
    return one.index != other.index and (one.sure or other.sure)


@run_rule("service-before-unit", Severity.ADVISORY)
def service_before_unit(run: Run) -> Iterator[Problem]:
    """A service is started or enabled before the run writes its unit. On a new host systemctl finds no such unit.

    -- {id: start-agent, kind: ManageService, spec: {name: agent, state: started}}
     - id: write-unit
       kind: WriteSystemdUnit
       spec: {path: /etc/systemd/system/agent.service, content: "[Service]\\nExecStart=/opt/agent", daemonReload: true}
    +- {id: start-agent, kind: ManageService, spec: {name: agent, state: started}}
    """
    for name, history in histories(run, "defines").items():
        if found := _used_before_its_unit(history):
            use, unit = found
            yield Problem(use.place(), f"needs {name} before {unit.id} writes its unit", f"move it after {unit.id}")


def _used_before_its_unit(history: list[Deed]) -> tuple[RunStep, RunStep] | None:
    use = next((step for verb, step in history if verb in ("enables", "starts", "restarts")), None)
    unit = next((step for verb, step in history if verb == "defines"), None)
    if use and unit and use.index < unit.index and _together(use, unit):
        tolerant = use.spec["ifExists"].flag() is not False or use.spec["ignoreMissing"].flag() is not False
        return None if tolerant else (use, unit)
    return None


@run_rule("service-before-config", Severity.ADVISORY)
def service_before_config(run: Run) -> Iterator[Problem]:
    """A service is started before its configuration is written, and nothing restarts it. It keeps running with the
    old settings, and starting it again changes nothing.

    -- {id: start-chrony, kind: ManageService, spec: {name: chronyd, state: started}}
     - {id: time-server, kind: WriteFile, spec: {path: /etc/chrony.conf, content: server 10.0.0.5 iburst}}
    +- {id: start-chrony, kind: ManageService, spec: {name: chronyd, state: restarted}}
    """
    for name, history in histories(run, "configures", "defines").items():
        if _used_before_its_unit(history):
            continue
        start: RunStep | None = None
        change: RunStep | None = None
        for verb, step in history:
            if verb == "restarts":
                start, change = step, None
            elif verb == "reloads":
                change = None
            elif verb == "stops":
                start = change = None
            elif verb == "starts":
                start = start or step
            elif verb in ("configures", "defines") and start and _together(start, step):
                change = step
        if start and change:
            message = f"starts {name} before {change.id} writes its configuration, and nothing restarts it"
            yield Problem(start.place(), message, f"move it after {change.id}, or restart {name} there")


@run_rule("package-before-repository", Severity.ADVISORY)
def package_before_repository(run: Run) -> Iterator[Problem]:
    """Packages are installed before the run sets up its first repository, so the host asks those that it came with.

    -- {id: install-socat, kind: InstallPackage, spec: {packages: [socat]}}
     - {id: add-repository, kind: ConfigureRepository, spec: {repositories: [{id: site, baseurl: "http://10.0.0.5/os"}]}}
    +- {id: install-socat, kind: InstallPackage, spec: {packages: [socat]}}
    """
    repository = first_reaching(run, "repository")
    install = repository and first_reaching(run, "install")
    if repository and install and install.index < repository.index and _together(install, repository):
        message = f"installs packages before {repository.id} sets up the repository"
        yield Problem(install.place(), message, f"move it after {repository.id}")


@run_rule("refresh-before-repository", Severity.ADVISORY)
def refresh_before_repository(run: Run) -> Iterator[Problem]:
    """The package index is refreshed only before a repository is set up. apt then knows none of its packages.

    -- {id: refresh, kind: RefreshRepository, spec: {update: true}}
     - {id: add-repository, kind: ConfigureRepository, spec: {format: deb, repositories: [{baseurl: "http://10.0.0.5/"}]}}
    +- {id: refresh, kind: RefreshRepository, spec: {update: true}}
     - {id: install-socat, kind: InstallPackage, spec: {packages: [socat]}}
    """
    # dnf fetches a new repository's index by itself.
    if refresh := last_reaching(run, "refresh"):
        later = (step for step in reaching(run, "repository") if step.index > refresh.index)
        repository = next((step for step in later if step.spec["format"].text != "rpm"), None)
        if repository and run.family == "debian" and any(x.index > repository.index for x in reaching(run, "install")):
            message = f"refreshes the package index before {repository.id} sets up the repository, and not after"
            yield Problem(refresh.place(), message, f"refresh after {repository.id}")


@run_rule("install-before-refresh", Severity.ADVISORY)
def install_before_refresh(run: Run) -> Iterator[Problem]:
    """apt installs from a new repository whose index it has not yet fetched, and finds no such package.

     - {id: add-repository, kind: ConfigureRepository, spec: {format: deb, repositories: [{baseurl: "http://10.0.0.5/"}]}}
    +- {id: refresh, kind: RefreshRepository, spec: {update: true}}
     - {id: install-socat, kind: InstallPackage, spec: {packages: [socat]}}
    """
    for_apt = [step for step in reaching(run, "repository") if step.spec["format"].text == "deb"]
    if repository := next(iter(for_apt), None):
        install = next((step for step in reaching(run, "install") if step.index > repository.index), None)
        refreshes = [step.index for step in reaching(run, "refresh")]
        # With a refresh only before the repository, that one is in the wrong place.
        if install and run.family == "debian" and (not refreshes or refreshes[0] > install.index):
            message = f"installs packages before anything fetches the index of the repository of {repository.id}"
            yield Problem(install.place(), message, "put a RefreshRepository with update: true between them")


@run_rule("repository-replaced", Severity.ADVISORY)
def repository_replaced(run: Run) -> Iterator[Problem]:
    """A ConfigureRepository undoes the one before it, before anything is installed. Both write one file, as they do
    by default, or the later one removes or disables all others.

     - {id: base, kind: ConfigureRepository, spec: {format: deb, repositories: [{baseurl: "http://10.0.0.5/base"}]}}
     - id: extra
       kind: ConfigureRepository
       spec:
         format: deb
    +    path: /etc/apt/sources.list.d/extra.list
         repositories: [{baseurl: "http://10.0.0.5/extra"}]
    """
    steps = reaching(run, "repository", "install") if len(run.walk.by_kind.get(_CONFIGURE, ())) > 1 else ()
    for earlier, later in pairwise(steps):
        if earlier.kind.name == later.kind.name == _CONFIGURE and _together(earlier, later):
            formats, paths = ({each.spec[name].text for each in (earlier, later)} for name in ("format", "path"))
            clears = later.spec["replaceExisting"].flag() or later.spec["disableExisting"].flag()
            limited = not (later.spec["cleanupPaths"].blank and later.spec["backupPaths"].blank)
            if formats != {"deb", "rpm"} and ((clears and not limited) or (len(paths) == 1 and None not in paths)):
                hint = "list the repositories in one step, or give each step its own path and clear others in the first"
                yield Problem(later.place(), f"undoes the repository that {earlier.id} has just set up", hint)


@run_rule("edit-before-write", Severity.ADVISORY)
def edit_before_write(run: Run) -> Iterator[Problem]:
    """A file is edited before the run first writes it. On a new host the edit finds no file; on any other it is lost.

    -- {id: set-port, kind: EditFile, spec: {path: /etc/agent.conf, edits: [{match: "80", replaceWith: "8080"}]}}
     - {id: write-config, kind: WriteFile, spec: {path: /etc/agent.conf, content: port=80}}
    +- {id: set-port, kind: EditFile, spec: {path: /etc/agent.conf, edits: [{match: "80", replaceWith: "8080"}]}}
    """
    for path, edit, write, is_first in _lost_edits(run):
        if is_first:
            yield Problem(edit.place(), f"edits {path} before {write.id} writes it", f"move it after {write.id}")


@run_rule("edit-overwritten", Severity.ADVISORY)
def edit_overwritten(run: Run) -> Iterator[Problem]:
    """A step replaces a file that an earlier step edited, so the edit is lost.

     - {id: load-overlay, kind: KernelModule, spec: {name: overlay}}
    -- {id: list-modules, kind: WriteFile, spec: {path: /etc/modules-load.d/k8s.conf, content: br_netfilter}}
    +- {id: list-modules, kind: WriteFile, spec: {path: /etc/modules-load.d/bridge.conf, content: br_netfilter}}
    """
    for path, edit, write, is_first in _lost_edits(run):
        if not is_first:
            yield Problem(write.place(), f"replaces {path}, undoing the edit of {edit.id}", f"move it before {edit.id}")


def _lost_edits(run: Run) -> Iterator[tuple[str, RunStep, RunStep, bool]]:
    """Each edit with the write that undoes it, and whether the edit needed a file that only this write makes."""
    for path, history in histories(run, "edits").items():
        editors = {step.index for verb, step in history if verb == "edits"}
        edit, exists = None, False
        for verb, step in history:
            if verb == "edits":
                needs_file = step.kind.name == "Command" or any(touch.verb == "reads" for touch in step.touches())
                edit, exists = edit or step, exists or not needs_file
            elif verb == "reads" and step.index not in editors:
                edit = None  # a copy keeps the edit
            elif verb in ("writes", "may-write"):
                if verb == "writes" and edit and _together(edit, step):
                    yield path.removeprefix("./"), edit, step, not exists
                edit, exists = None, True


@run_rule("kubeadm-before-runtime", Severity.ADVISORY)
def kubeadm_before_runtime(run: Run) -> Iterator[Problem]:
    """kubeadm's preflight fails unless a container runtime is already up.

    +- {id: start-containerd, kind: ManageService, spec: {name: containerd, state: started}}
     - {id: init, kind: InitKubeadm, spec: {outputJoinFile: /root/join.txt}}
    -- {id: start-containerd, kind: ManageService, spec: {name: containerd, state: started}}
    """
    if kubeadm := first_reaching(run, "init", "join"):
        starts = reaching(run, "runtime")
        if starts and starts[0].index > kubeadm.index:
            message = f"runs kubeadm before {starts[0].id} starts the container runtime"
            yield Problem(kubeadm.place(), message, f"move it after {starts[0].id}")
        elif (config := run.steps_of_kind("WriteContainerdConfig")) and not anywhere(run.walk.dry_run, "runtime"):
            message = f"runs kubeadm, but no step starts the containerd that {config[0].id} configures"
            yield Problem(kubeadm.place(), message, "restart containerd with a ManageService step first")


@run_rule("kubeadm-before-swap-off", Severity.ADVISORY)
def kubeadm_before_swap_off(run: Run) -> Iterator[Problem]:
    """The kubelet does not start while swap is on, so kubeadm waits for it in vain.

    +- {id: swap-off, kind: Swap, spec: {disable: true}}
     - {id: init, kind: InitKubeadm, spec: {outputJoinFile: /root/join.txt}}
    -- {id: swap-off, kind: Swap, spec: {disable: true}}
    """
    kubeadm = first_reaching(run, "init", "join")
    swap = kubeadm and first_reaching(run, "swap-off")
    if kubeadm and swap and swap.index > kubeadm.index and swap.kind.name != "CheckHost":
        message = f"runs kubeadm before {swap.id} turns swap off"
        yield Problem(kubeadm.place(), message, f"move it after {swap.id}")
