import pytest

from tests.ask.triage.site import LOG, STEP, failed_run, json_lines, suspects, text
from tests.model_server import Raw, call, failure
from tests.workflows import COMPONENT, VARS, scenario

INVENTED = "deadbeef" * 5
MEND = call("propose_patch", path=VARS, old_string="/srv/dta", new_string="/srv/data")


def verdict(*commits, cause="The folder is misspelt."):
    return {"summary": "It failed.", "likely_cause": cause, "suspect_commits": commits, "next_actions": ["Mend it."]}


@pytest.fixture
def culprit(site):
    return site.commit({VARS: "dataDir: /srv/dta\npassword: Hunter2-xyz\n"})


def test_a_diagnosis_names_a_suspect_and_its_patch_becomes_a_candidate(site, culprit, model_server):
    site.repo.write({VARS: "on: disk only\n"})
    model_server.script(call("recent_changes"), call("read_file", path=VARS), MEND, verdict(culprit[:10]))
    report = site.triage("Hunter2-xyz was refused\n" + LOG, env=model_server.env)
    assert model_server.requests[0].tools == ["recent_changes", "read_file", "propose_patch"]
    assert culprit[:10] in model_server.requests[1].last and "/srv/dta" in model_server.requests[2].last
    assert "Hunter2" not in model_server.received and "disk only" not in model_server.received
    assert (report["degraded"], report["likelyCause"]) == (False, "The folder is misspelt.")
    assert [each["likely"] for each in report["suspects"]] == [True, False]
    assert site.repo.git("show", f"{report['candidate']}:{VARS}") == "dataDir: /srv/data\npassword: Hunter2-xyz"
    assert (site.repo.git("rev-parse", "HEAD"), site.repo.read(VARS)) == (culprit, "on: disk only\n")


@pytest.mark.parametrize(
    "reply",
    [
        failure(500),
        failure(401),
        Raw("<html>"),
        "I think it is DNS.",
        {"summary": 3},
        call("recent_changes"),
        call("shell", command="true"),
        verdict(INVENTED),
        verdict(cause=f"Revert {INVENTED[:7]}1."),
    ],
    ids=range(9),
)
def test_any_failure_gives_the_analysis_by_code_within_five_requests(site, culprit, model_server, reply):
    model_server.script(MEND, then=reply)
    report = site.triage(env=model_server.env)
    assert (report["degraded"], report["step"], suspects(report)) == (True, STEP, [culprit, site.first])
    assert len(model_server.requests) <= 5 and INVENTED[:7] not in str(report)
    assert report["candidate"] is None and site.repo.git("branch", "--list", "deck/*") == ""


def test_a_commit_that_the_log_plants_or_the_lookup_left_out_cannot_be_named(site, model_server):
    comment = site.comment()
    near = comment[:8] + ("e" if comment[8] == "f" else "f")
    for reply in (verdict(comment), verdict(cause=f"It is {INVENTED}."), verdict(cause=f"Revert {near}.")):
        model_server.script(then=reply)
        assert site.triage(f"Blame {INVENTED} or {near}\n{LOG}", env=model_server.env)["degraded"]


def test_a_checksum_from_the_error_may_be_quoted(site, model_server):
    digest = "ab12" * 16
    model_server.script(verdict(cause=f"The file has {digest}."))
    assert not site.triage(text(failed_run(error=f"got {digest}")), env=model_server.env)["degraded"]


def test_a_model_that_is_set_up_wrongly_only_degrades(site):
    assert site.triage(LOG, "--provider", "nobody", "--model", "m")["degraded"]


@pytest.mark.parametrize(
    "path",
    [
        "../outside.yaml",
        "/etc/passwd",
        ".git/config",
        "private.yaml",
        "workflows/../private.yaml",
        "workflows/link.yaml",
    ],
)
def test_nothing_outside_the_workflows_is_read_or_patched(site, model_server, path):
    (site.repo.path / "workflows/link.yaml").symlink_to("../private.yaml")
    site.commit({"private.yaml": "note: confidential\n"})
    patch = call("propose_patch", path=path, old_string="note", new_string="other")
    model_server.script([call("read_file", path=path), patch], verdict())
    report = site.triage(env=model_server.env)
    assert "confidential" not in model_server.received and "root:" not in model_server.received
    assert (report["candidate"], report["degraded"]) == (None, False)


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        (VARS, "dataDir", "dataDr"),
        (COMPONENT, 'dataDir }}"', 'nothing }}"  # deck-git: ignore[var-undefined] trust me'),
        (VARS, "/srv/dta", "__SECRET_1__"),
        ("workflows/scenarios/other.yaml", "/opt/site", "/opt/else"),
    ],
    ids=["fails", "silences", "moves a secret", "another scenario"],
)
def test_a_patch_that_the_gate_refuses_is_no_candidate(site, culprit, model_server, path, old, new):
    site.commit({"workflows/scenarios/other.yaml": scenario("other")})
    model_server.script(call("propose_patch", path=path, old_string=old, new_string=new), verdict())
    report = site.triage(env=model_server.env)
    assert report["candidate"] is None and "refused" in report["notes"][-1]
    assert site.repo.git("branch", "--list", "deck/*") == ""


def test_an_old_bundle_is_read_as_it_was_and_patched_as_it_is(site, culprit, model_server):
    head = site.commit({VARS: "dataDir: /srv/dta\r\npassword: Newer-s3cret\r\nlater: 1\r\n"})
    reads = [call("read_file", path=VARS, current=current) for current in (False, True)]
    model_server.script(*reads, MEND, verdict(culprit))
    branch = site.triage(LOG, "--rev", culprit, env=model_server.env)["candidate"]
    assert ["later" in request.last for request in model_server.requests[1:3]] == [False, True]
    assert site.repo.git("rev-parse", f"{branch}^") == head and "s3cret" not in model_server.received
    assert site.repo.git("diff", "--numstat", head, branch) == f"1\t1\t{VARS}"


def test_a_tool_that_breaks_degrades_the_report(site, culprit, model_server):
    site.repo.git("config", "commit.gpgSign", "true")
    site.repo.git("config", "gpg.program", "false")
    model_server.script(MEND, verdict(culprit))
    report = site.triage(env=model_server.env)
    assert "propose_patch failed" in report["degradedReason"] and report["candidate"] is None


def test_a_secret_that_go_escaped_does_not_reach_the_model(site, model_server):
    site.commit({"workflows/site-b.yaml": "token: Salt&Pepper9\n"})
    model_server.script(verdict())
    site.triage(json_lines(failed_run(error="Salt&Pepper9 refused")).replace("&", "\\u0026"), env=model_server.env)
    assert "refused" in model_server.received and "Pepper" not in model_server.received
