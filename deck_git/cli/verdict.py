"""The part of `lint` that runs once there is a workspace to judge."""

import argparse
import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

from deck_git.cli import output
from deck_git.cli.location import Selection, last_commit, locate
from deck_git.gate.advice import with_new_advice
from deck_git.gate.files import concerning
from deck_git.lint.finding import Finding, Silenced, Verdict, joined
from deck_git.lint.judge import Options, judge
from deck_git.report.findings import FORMATS

if TYPE_CHECKING:
    from deck_git.plan.plan import Plan


def judge_and_show(selections: Sequence[Selection], args: argparse.Namespace, plan: "Plan | None" = None) -> int:
    options = Options(strict=args.strict, vars_files=tuple(args.vars_file), variables=tuple(args.var))
    if args.fix:
        from deck_git.cli.fixes import fix

        selections = [fix(selection, options) for selection in selections]
    verdicts = [(selection.location, _judge(selection, options, args, plan)) for selection in selections]
    location, verdict = verdicts[0]
    folder = location.folder
    if len(verdicts) > 1 or folder.split("/")[0] == "..":
        verdict, folder = joined([_from_here(each, location.top) for location, each in verdicts]), ""
    output.show(FORMATS[args.format](verdict, output.view(folder)))
    return 0 if verdict.passed else 1


def _judge(selection: Selection, options: Options, args: argparse.Namespace, plan: "Plan | None") -> Verdict:
    location, whole, files = selection
    base = None if args.base is None else locate(location.top, rev=args.base).snapshot
    demand = None
    if plan:
        from deck_git.plan.contract import contract  # pydantic is too slow to import for every commit

        demand = contract(plan, base or (last_commit(location) if args.rev is None else None))
    verdict = judge(location.snapshot, selection.roots, options, base, demand)
    for root in files.keys() - whole:
        verdict = concerning(verdict, location.snapshot, root, files[root], options)
    return with_new_advice(verdict, base or last_commit(location), options) if args.new_advice else verdict


def _from_here(verdict: Verdict, top: str) -> Verdict:
    """The verdict on a snapshot that the current folder is not part of, with paths that start here."""

    def moved(finding: Finding) -> Finding:
        return finding._replace(path=os.path.relpath(os.path.join(top, finding.path)))

    return verdict._replace(
        workspaces=tuple(os.path.relpath(os.path.join(top, root)) for root in verdict.workspaces),
        findings=tuple(map(moved, verdict.findings)),
        silenced=tuple(Silenced(moved(finding), by) for finding, by in verdict.silenced),
    )
