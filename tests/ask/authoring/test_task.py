import codecs
import os

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from deck_git.ask.authoring import Status, author, refine
from deck_git.ask.preflight.plans import code_plan
from deck_git.ask.subject import Anchor, Subject
from deck_git.cli.main import main
from deck_git.lint.judge import judge
from deck_git.snapshot import Folder, Overlay
from tests.ask.sites import CREATE_NTP, FILES, FINISH, NTP, OTHER, model_at, subject, write
from tests.model_server import call
from tests.workflows import COMPONENT, SCENARIO, VARS, component, importing, scenario

IGNORE = "  # deck-git: ignore[var-undefined] given on site\n"
NEW_COMPONENT = "workflows/components/ntp.yaml"


@pytest.fixture
def run(model_server):
    def run(site, request, *steps):
        model_server.script(*steps, FINISH)
        return author(site, code_plan(site, request), model_at(model_server))

    return run


def edit(path, old, new, **more):
    return call("file_edit", path=path, old_string=old, new_string=new, **more)


@pytest.mark.parametrize(
    "encode",
    [str.encode, lambda text: codecs.BOM_UTF16_LE + text.encode("utf-16-le"), lambda text: text.encode("utf-8-sig")],
)
def test_an_edit_keeps_comments_line_ends_and_encoding(run, encode):
    site = subject(FILES | {VARS: encode("# 데이터\r\ndataDir: /a # here\nx: 1\r\ny: 2\r\n")})
    result = run(site, "edit vars.yaml", edit(VARS, "x: 1\ny: 2", "x: '\\1'\ny: 3"))
    assert result.files == {VARS: encode("# 데이터\r\ndataDir: /a # here\nx: '\\1'\r\ny: 3\r\n")}


@pytest.mark.parametrize(
    ("step", "reply"),
    [
        (edit(OTHER, "kind: EnsureDirectory\nspec:", "x"), "From line 4, the file has"),
        (edit(OTHER, "i", "x"), "replace_all"),
        (edit(OTHER, "", "x"), "is not in"),
        (write("scenarios/other.yaml"), f"did you mean {OTHER}"),
        (write("workflows/components/BASE.yaml"), "letter case"),
        (write(f"{COMPONENT}/x.yaml"), "is a file"),
        (write("workflows/components/big.yaml", "#" * 5_000_000), "4 MiB"),
        (write(OTHER, FILES[OTHER]), "no file has changed"),
        (call("read", path="vars.yaml"), f"did you mean {VARS}"),
        (call("read", path=OTHER, offset=4, limit=1), "kind: EnsureDirectory\n(lines 4 to 4 of 6)"),
        (call("glob", pattern="components/*.yaml"), f">\n{COMPONENT}\n<"),
        (call("grep", pattern="(?<=a)b"), "not valid RE2"),
        (call("grep", pattern="other-d", path="workflows/scenarios"), f"{OTHER}:3:  - id: other-dir"),
        (call("schema", kind="swap"), "Swap: "),
        (write(OTHER, scenario("xx", kind="CreateSymlink")), "CreateSymlink: "),
    ],
)
def test_a_tools_reply_says_what_to_do(run, model_server, step, reply):
    run(subject(), "edit other.yaml", step)
    assert reply in model_server.requests[1].last


def test_links_lead_neither_a_read_nor_a_write_out_of_the_workflows(run, folder, model_server):
    folder.write(FILES | {"private.txt": "not for a model"})
    os.symlink("../private.txt", folder.path / "workflows/notes.txt")
    os.symlink("../scenarios", folder.path / "workflows/components/linked")
    looks = [call("read", path=path) for path in ("workflows/notes.txt", "private.txt")] + [call("grep", pattern=".")]
    result = run(Subject(Folder(folder.path)), "edit other.yaml", looks, write("workflows/components/linked/new.yaml"))
    assert ("not for a model" in model_server.received, result.files) == (False, {})


def test_an_old_ignore_comment_may_stay_but_not_move(run):
    ignored = "version: v1alpha1\nsteps:\n" + IGNORE + component("aa", path="{{ .vars.a }}").removeprefix("steps:\n")
    site = subject(FILES | {OTHER: ignored})
    assert run(site, "edit other.yaml", write(OTHER, f"# note\n{ignored}")).status is Status.PASSED
    assert run(site, "edit other.yaml", edit(OTHER, "id: aa", "id: bb")).status is Status.FAILED


def test_a_secret_cannot_be_copied_elsewhere(run, model_server):
    site = subject(FILES | {VARS: "dataDir: /a\npassword: tr0ub4dor-x9\n", "workflows/b.yaml": "token: s3cond-s1te\n"})
    result = run(site, "edit other.yaml to use s3cond-s1te", write(OTHER, scenario("xx", path="/__SECRET_1__")))
    assert ("only valid where you read it" in model_server.requests[1].last, result.files) == (True, {})
    assert "s3cond" not in model_server.received


def test_a_second_scenario_cannot_stand_in_and_the_first_can_be_taken_back(run):
    site = subject()
    planned = code_plan(site, "make /opt/site").files[0].path
    result = run(
        site,
        "make /opt/site",
        write(),
        write("workflows/scenarios/a.yaml"),
        write(planned),
        call("file_delete", path=NTP),
    )
    assert (result.status, list(result.files)) == (Status.PASSED, [planned])


def test_a_fault_that_was_there_before_does_not_stop_other_work(run):
    assert (
        run(subject(FILES | {OTHER: scenario("xx", kind="Nope")}), "a scenario named ntp", write()).status
        is Status.PASSED
    )


def test_a_refinement_stays_within_the_plan_or_asks_for_a_wider_one(model_server):
    base, model = subject({f"site/{path}": text for path, text in FILES.items()}, "site"), model_at(model_server)
    head = Subject(Overlay({f"site/{NTP}": scenario("ntp-dir").encode()}, base.snapshot), "site")
    within = {"plan": code_plan(base, "a scenario named ntp"), "base": base.snapshot}
    model_server.script(edit(NTP, "/opt/site", "/srv"), FINISH, write(OTHER), call("ask_user", question="May I?"))
    assert list(refine(head, "use /srv", model, anchor=Anchor(NTP, 6), **within).files) == [f"site/{NTP}"]
    assert "beside line 6" in model_server.requests[0].last
    assert refine(head, "here too", model, anchor=Anchor(OTHER), **within).wider == (OTHER,)
    wanting = refine(head, "everywhere", model, **within)
    assert (wanting.status, wanting.wider, wanting.files) == (Status.WIDER, (OTHER,), {})


def test_with_no_plan_a_refinement_is_about_what_the_branch_changed(model_server):
    base = subject()
    head = Subject(Overlay({NTP: scenario("ntp-dir").encode()}, base.snapshot))
    model_server.script(write(OTHER), edit(NTP, "/opt/site", "/srv"), FINISH)
    assert list(refine(head, "use another folder", model_at(model_server), base=base.snapshot).files) == [NTP]


PATHS = st.sampled_from([NTP, NTP, NTP, VARS, NEW_COMPONENT, OTHER, COMPONENT, SCENARIO, ".deck-git.yaml", "../x.yaml"])
CONTENTS = st.sampled_from(
    [
        *(scenario("ntp-dir"), importing("ntp.yaml"), importing("base.yaml"), component("ntp-dir"), "dataDir: /b\n"),
        *(scenario("ntp-dir", path="{{ .vars.nope }}") + IGNORE, scenario("xx", kind="Nope"), "a: [", ""),
    ]
)
WORDS = st.sampled_from(["dataDir", "ntp", "kind", "\n", "/opt"])
CALLS = st.one_of(
    st.builds(write, PATHS, CONTENTS),
    st.builds(edit, PATHS, WORDS, WORDS),
    st.builds(lambda path: call("file_delete", path=path), PATHS),
    st.sampled_from([write(), call("validate"), call("init"), FINISH]),
)


def test_no_sequence_of_calls_merges_a_tree_that_fails_or_leaves_the_scope(repo, model_server, monkeypatch):
    start, statuses = repo.commit(FILES), set()
    monkeypatch.chdir(repo.path)
    flags = ("--merge", "--endpoint", model_server.url, "--model", "scripted", "--max-iterations", "6")

    @settings(max_examples=40, suppress_health_check=list(HealthCheck))
    @given(st.lists(st.lists(CALLS, min_size=1, max_size=3), max_size=5))
    def check(turns):
        repo.git("reset", "-q", "--hard", start)
        model_server.script(*turns, then=FINISH)
        statuses.add(status := main([*CREATE_NTP, *flags]))
        changed = set(repo.git("diff", "--name-only", start).split())
        assert (bool(changed), repo.git("status", "--porcelain")) == (status == 0, "")
        assert changed <= {NTP, VARS, NEW_COMPONENT}
        assert judge(Folder(repo.path), [""]).passed
        assert not any("deck-git" in repo.read(path) for path in changed if (repo.path / path).exists())

    check()
    assert statuses == {0, 1}
