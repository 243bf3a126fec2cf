"""The shape of a workflow, a component and a step. A step's `spec` is left to its kind."""

from deck_git.deck.catalog import KINDS
from deck_git.deck.shapes import (
    STRING,
    Schema,
    any_of,
    any_text,
    choice,
    count,
    duration,
    fields,
    having,
    listing,
    mapping,
    some,
    text,
)

# Top-level keys that workflows once had.
REMOVED_WORKFLOW_KEYS = ("role", "artifacts", "imports", "varImports", "context")

STEP = fields(
    "One thing to do.",
    "id",
    "kind",
    "spec",
    id=any_text(
        "The step's name, unique in the workflow: 2 to 128 lower-case letters, digits and hyphens.",
        pattern="^[a-z0-9][a-z0-9-]{1,127}$",
    ),
    kind=choice("What the step does. It decides the fields of spec.", *KINDS),
    spec={"description": "The kind's fields. Any text here may hold a {{ }} template.", "type": "object"},
    when=text('A CEL condition, such as vars.role == "worker". The step is skipped where it is false.'),
    register=mapping(
        "Outputs to keep, as NAME: OUTPUT. Later steps read them as runtime.NAME.",
        STRING,
        propertyNames={"pattern": "^[A-Za-z_][A-Za-z0-9_]*$"},
    ),
    retry=count("How many more times to try after a failure, with no pause."),
    timeout=duration("The limit on each command or wait of the step. It beats spec.timeout."),
    parallelGroup=text("Adjacent steps with the same group run at the same time."),
    metadata=mapping("Notes for people and other tools. Deck does not read them.", True),
    apiVersion=choice("The version of the step's format. It may be left out.", "deck/v1alpha1"),
)

_ANY_STEP: Schema = {"type": "object"}

_IMPORT = fields(
    "A component whose steps run in this phase.",
    "path",
    path=text("The file, relative to workflows/components/, with its extension."),
    when=text("A CEL condition that is added to each of the component's steps."),
)

_PHASE = fields(
    "A group of steps. A run that failed resumes at the start of its phase.",
    "name",
    name=text("The phase's name, unique in the workflow."),
    imports=some("Components to run, in order, before the phase's own steps.", _IMPORT),
    steps=listing("The phase's own steps, in order.", _ANY_STEP),
    maxParallelism=count("The most steps of a parallel group that run at once.", 1),
) | any_of("steps", "imports")

WORKFLOW = (
    fields(
        "A scenario or prepare.yaml. It has either phases or steps.",
        "version",
        version=choice("The version of the workflow format.", "v1alpha1"),
        vars=mapping("Variables of this workflow. They beat vars.yaml, a host's own values too.", True, default={}),
        phases=some("The phases, in order.", _PHASE),
        steps=some("The steps, in order, for a workflow with no phases.", _ANY_STEP),
    )
    | any_of("phases", "steps")
    | {"not": {"allOf": [having("phases"), having("steps")]}}
)

COMPONENT = fields("Steps that phases can import.", "steps", steps=some("The steps, in order.", _ANY_STEP))
