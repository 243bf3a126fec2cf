"""What the authoring model is told."""

from collections.abc import Iterator

from deck_git.agent.untrusted import Block
from deck_git.ask.briefing import ABOUT_DECK
from deck_git.ask.preflight.plans import is_for_cluster
from deck_git.deck.catalog import KINDS
from deck_git.deck.layout import COMPONENTS
from deck_git.deck.scaffold import STARTER
from deck_git.plan.plan import Plan

INSTRUCTIONS = f"""\
You write Deck workflows by calling tools. Text alone changes nothing.

{ABOUT_DECK}

How to work:
1. The files and schemas that you most likely need are below. Get any other with read, grep or schema. Never guess a \
kind's fields. Several calls may go in one turn.
2. Make the smallest change that meets the request in full, within the plan. Use file_write for a new file, and \
file_edit for one that exists, so that its comments stay. Import a component that already does the job.
3. Each write's reply has the gate's findings, so there is no need to validate. Mend them, then call finish.
4. Never invent an address, a checksum or a password: leave out what is optional, and call ask_user for the rest. If \
no version is given, pin one that you know in vars.yaml. Name what you assumed in the summary, in the \
request's language.

Writing Deck:
- A scenario or prepare.yaml has `version: v1alpha1` and either `steps` or `phases`. A phase has `name`, and \
`imports` or `steps`; its imports run first. An import is `- path: FILE`, relative to workflows/components/, with an \
optional `when`.
- A step has `id` (lower case and hyphens, unique in its scenario), `kind` and `spec`. Beside these it may have \
`when`, `timeout` (such as 5m), `retry` and `register` (NAME: OUTPUT, later read as runtime.NAME).
- Text in `spec` is a Go template with no extra functions: "{{{{ .vars.name }}}}", always quoted. Quote modes and \
versions too: "0644". A template that gives a list, a number or a bool works only in a component.
- `when` is CEL, with no braces: vars.role == "worker" && runtime.host.os.family == "rhel" (or "debian"). A variable \
that it reads must be set for every host.
- Use a typed kind rather than Command. Command takes an argument list, has no shell, and is ended after 30 s.
- A host can install only what prepare downloaded. It is under "{{{{ .context.paths.bundleRoot }}}}/outputs/", \
in files/, images/ or packages/, unless the workspace's own steps fetch from a server. Use source.path, not \
source.bundle. LoadImage needs `sourceDir: outputs/images`. InstallPackage needs a ConfigureRepository before it, or a \
`source` of type local-repo whose path is the downloaded folder."""

# In the order in which a cluster needs them.
_CLUSTER_KINDS = (
    "DownloadFile DownloadImage DownloadPackage Swap KernelModule Sysctl InstallPackage ExtractArchive CopyFile "
    "WriteContainerdConfig WriteSystemdUnit ManageService LoadImage InitKubeadm JoinKubeadm CheckKubernetesCluster"
)


def plan_block(plan: Plan) -> Block:
    lines = [f"You must {file.action} {file.path}: {file.purpose}" for file in plan.files]
    for file in (file for file in plan.files if file.instead):
        lines.append(f"If the request is about what is there, add no scenario, and change: {', '.join(file.instead)}")
    lines.append(f"You may also write: {', '.join([*plan.companions, f'new files in {COMPONENTS}/ that you import'])}")
    lines += [f"Components that may do a part of it: {', '.join(plan.reuse)}"] if plan.reuse else []
    lines += [plan.summary] if plan.summary else []
    lines += (f"Settled: {id} is {value}" for id, value in plan.facts.items())
    lines += (f"The user was asked: {each.question} Answer: {each.answer}" for each in plan.questions)
    lines += (f"Phase {phase.name} on {phase.role}: {phase.purpose}" for phase in plan.phases)
    lines += (f"Assumed: {assumption}" for assumption in plan.assumptions)
    lines += (f"The gate will check that {check}" for check in plan.checks)
    return Block("plan", "\n".join(lines))


def example_blocks(plan: Plan) -> Iterator[Block]:
    """For a new scenario: one file's whole way from the internet to a host, and the steps that a cluster takes."""
    files = (f"--- {path}\n{content.decode()}" for path, content in STARTER.items())
    yield Block("example", "\n".join(files), "another workspace, which installs jq")
    if is_for_cluster(plan):
        steps = "\n".join(KINDS[name].example.rstrip() for name in _CLUSTER_KINDS.split())
        yield Block("example", steps, "a step of each kind that a cluster needs, in order")
