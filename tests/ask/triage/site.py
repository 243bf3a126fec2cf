"""A small repository, and logs in the forms that Deck writes."""

import json

from tests.workflows import COMPONENT, VARS, workspace

TIME = "2024-06-10T08:00:00.123456789Z"
ERROR = "E_INSTALL_RUNCOMMAND_FAILED: command exited non-zero: exit status 1"
STEP = "make-data"


def event(name, **fields):
    return {"ts": TIME, "level": "info", "component": "apply", "event": name} | fields


def attempt(step=STEP, status="failed", phase="base"):
    return [event(f"step_{each}", phase=phase, step=step, status=each) for each in ("started", status)]


def failed_run(step=STEP, error=ERROR, phase="base"):
    final = event("command_failed", component="cli", error=f"step {step} (EnsureDirectory): {error}")
    return [*attempt(step, phase=phase), event("phase_failed", phase=phase, status="failed"), final]


def text(events, pair="{}={}"):
    lines = (" ".join(pair.format(k, json.dumps(v) if " " in v else v) for k, v in each.items()) for each in events)
    return "".join(f"{line}\n" for line in lines)


def coloured(events):
    return text(events, "\x1b[90m{}\x1b[0m=\x1b[31m{}\x1b[0m").replace("\n", "\r\n")


def json_lines(events):
    return "".join(json.dumps(each, sort_keys=True) + "\n" for each in events)


def record(step=STEP, status="failed", **fields):
    run = {"id": "20240610T080000Z", "command": "apply", "scenario": "apply", "ended_at": TIME, "status": status}
    run |= {"error": f"step {step} (EnsureDirectory): {ERROR}"} if status == "failed" else {}
    steps = [{"step_id": "flaky", "status": "succeeded", "error": "exit status 9"}]
    steps += [{"step_id": step, "kind": "EnsureDirectory", "phase": "base", "status": status, "error": ERROR}]
    return json.dumps(run | fields | {"steps": steps}, indent=2)


LOG = text(failed_run())


class Site:
    """Each commit is a day after the one before it, from May 2024."""

    def __init__(self, repo):
        self.repo, self._day = repo, 0
        self.first = self.commit(workspace())

    def commit(self, files=None, message="Change", date=None):
        self.repo.write(files or {}).git("add", "-A")
        return self.git("commit", "-q", "--allow-empty", "-m", message, date=date)

    def git(self, *args, date=None):
        self._day += 1
        self.repo.git(*args, env={"GIT_COMMITTER_DATE": date or f"{1714521600 + self._day * 86400} +0000"})
        return self.repo.git("rev-parse", "HEAD")

    def set_folder(self, path, **options):
        return self.commit({VARS: f"dataDir: {path}\n"}, **options)

    def comment(self):
        return self.commit({COMPONENT: "# A note.\n" + self.repo.read(COMPONENT)})

    def triage(self, log=LOG, *args, **options):
        done = self.repo.deck_git("triage", "-", "--format", "json", *args, input=log, **options)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)


def suspects(report):
    return [suspect["commit"] for suspect in report["suspects"]]
