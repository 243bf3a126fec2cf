"""Time whole commands with hyperfine, and print a Markdown table of medians and peak memory.

Each workspace is copied into a temporary repository that has the hook. If DECK_BIN names a Deck program, `deck lint`
is timed in the same run. Otherwise its figure comes from deck-baseline.json, by the folder's name, and is marked.

examples:
  make bench
  DECK_BIN=/usr/local/bin/deck make bench ARGS="--shapes small 1000-hosts -- /path/to/site"
"""

import argparse
import json
import os
import platform
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from itertools import islice
from pathlib import Path

import yaml

from benchmarks import shapes
from benchmarks.measure import Measurement, measure
from deck_git.deck.values import leaves, replaced
from deck_git.report.markdown import table

HERE = Path(__file__).parent
BASELINE = json.loads((HERE / "deck-baseline.json").read_bytes())
HEADER = ["Workspace", "`deck lint`", "`lint`", "Times as fast", "`diff`", "Commit to it", "Commit beside it"]
BASELINE_NOTE = "† A stated baseline from a 2-core machine, not from this run. Set DECK_BIN to time Deck here."
GIT_SETTINGS = {"user.name": "Operator", "user.email": "operator@example.com", "gc.auto": "0"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("workspaces", nargs="*", type=Path, metavar="FOLDER", help="more workspaces to time")
    parser.add_argument("--shapes", nargs="*", choices=shapes.SHAPES, default=list(shapes.SHAPES))
    parser.add_argument("--runs", type=int, default=10, help="of each command (default: %(default)s)")
    args = parser.parse_args()
    deck = os.environ.get("DECK_BIN")
    for program in filter(None, ("hyperfine", "deck-git", deck)):
        if not shutil.which(program):
            parser.error(f"cannot find the program {program}")
    for folder in args.workspaces:
        if not (folder / "workflows").is_dir():
            parser.error(f"{folder} has no workflows/")

    os.environ.update(GIT_CONFIG_GLOBAL=os.devnull, GIT_CONFIG_NOSYSTEM="1")
    writers = {name: partial(shapes.write, shape=shapes.SHAPES[name]) for name in args.shapes}
    writers |= {folder.resolve().name: partial(_copy, folder) for folder in args.workspaces}
    deck = deck and os.path.abspath(shutil.which(deck) or deck)
    rows = [_row(name, write, deck, args.runs) for name, write in writers.items()]
    print(table(HEADER, rows))
    machine = f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}"
    print(f"\nMedian of {args.runs} runs, and peak memory. {machine}.")
    if any("†" in row[1] for row in rows):
        print(BASELINE_NOTE)


def _copy(workspace: Path, folder: Path) -> None:
    shutil.copytree(workspace, folder, ignore=shutil.ignore_patterns(".git", "outputs"), dirs_exist_ok=True)


def _row(name: str, write: Callable[[Path], None], deck: str | None, runs: int) -> list[str]:
    print(f"timing {name}", file=sys.stderr)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write(folder)
        _make_repository(folder)
        lint = measure(["deck-git", "lint"], folder, runs)
        deck_cell, deck_seconds = _deck_lint(name, deck, folder, runs)
        beside = _commit(folder, folder / "NOTES.md", runs)
        workflow = min(folder.glob("**/workflows/scenarios/**/*.y*ml"))
        touching = _commit(folder, workflow, runs)
        _change_a_variable(folder)
        diff = measure(["deck-git", "diff"], folder, runs)
    ratio = f"{deck_seconds / lint.seconds:.1f}" if deck_seconds else ""
    return [name, deck_cell, _cell(lint), ratio, _cell(diff), _cell(touching), _cell(beside)]


def _deck_lint(name: str, deck: str | None, folder: Path, runs: int) -> tuple[str, float | None]:
    """The cell, and the time to compare with. Deck takes one workspace, and stops at its first error."""
    if not deck:
        return (f"{BASELINE[name]} s †", BASELINE[name]) if name in BASELINE else ("", None)
    if not (folder / "workflows").is_dir():
        return "", None
    measured = measure([deck, "lint"], folder, runs)
    return _cell(measured), None if measured.status else measured.seconds


def _make_repository(folder: Path) -> None:
    _git(folder, "init", "--quiet")
    for key, value in GIT_SETTINGS.items():
        _git(folder, "config", key, value)
    _git(folder, "add", "--all")
    _git(folder, "commit", "--quiet", "--message", "Start")
    subprocess.run(["deck-git", "hook", "install"], cwd=folder, check=True, capture_output=True)


def _commit(folder: Path, changed: Path, runs: int) -> Measurement:
    """All of `git commit`, hook included."""
    start = _git(folder, "rev-parse", "HEAD")
    _append_comment(changed)
    _git(folder, "add", str(changed))
    return measure(["git", "commit", "--message", "Change"], folder, runs, ["git", "reset", "--soft", start])


def _change_a_variable(folder: Path) -> None:
    """The first text in each vars.yaml. In the shapes, that reaches a file that differs on every host."""
    for file in folder.glob("**/workflows/vars.yaml"):
        variables = yaml.safe_load(file.read_bytes())
        for path, text in islice((leaf for leaf in leaves(variables) if isinstance(leaf[1], str)), 1):
            file.write_text(yaml.safe_dump(replaced(variables, path, f"{text}-2"), sort_keys=False))


def _append_comment(path: Path) -> None:
    with path.open("a") as file:
        file.write("\n# changed\n")


def _git(folder: Path, *args: str) -> str:
    return subprocess.check_output(["git", *args], cwd=folder, text=True).strip()


def _cell(measured: Measurement) -> str:
    status = f", exit {measured.status}" if measured.status else ""
    return f"{measured.seconds:.3f} s, {measured.mebibytes:.0f} MiB{status}"


if __name__ == "__main__":
    main()
