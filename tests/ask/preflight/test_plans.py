import pytest

from deck_git.ask.preflight.files import Intent
from deck_git.ask.preflight.plans import amend, answer, code_plan, is_large
from deck_git.errors import DeckGitError
from tests.ask.sites import FILES, NTP, OTHER, subject
from tests.workflows import COMPONENT, SCENARIO, VARS, scenario, workspace

SITE, EMPTY = subject(), subject({})
FLEET = subject(FILES | {VARS: "all: {dataDir: /a}\nhosts: {cp-1: {role: control-plane}, worker-1: {role: worker}}\n"})
KIND, COUNT, ROLES, FAMILY = "topology.kind", "topology.nodeCount", "topology.roleModel", "runtime.platformFamily"


def files(plan):
    return {file.path: file.action for file in plan.files}


def asked(plan):
    return [question.id for question in plan.open_questions]


@pytest.mark.parametrize(
    ("request_", "expected"),
    [
        ("Add a scenario named ntp that writes /etc/chrony.conf", {NTP: "create"}),
        ("create scenario ntp, which writes /etc/app/config.yaml", {NTP: "create"}),
        ("create ntp.yaml that installs chrony", {NTP: "create"}),
        ("create a workflow ntp that installs chrony", {NTP: "create"}),
        ("add scenarios ntp and dns", {NTP: "create", "workflows/scenarios/dns.yaml": "create"}),
        ("New scenario: ntp", {NTP: "create"}),
        ("Add an NTP scenario", {NTP: "create"}),
        ("ntp 시나리오를 만들어줘", {NTP: "create"}),
        (f"Write {NTP} like apply.yaml, with its values in vars.yaml", {NTP: "create"}),
        ("add a step to scenario apply", {SCENARIO: "update"}),
        ("other.yaml에 단계를 추가해줘", {OTHER: "update"}),
        ("change the data dir to /srv", {VARS: "update"}),
        ("change /opt/site to /srv", {OTHER: "update"}),
        ("fix the mode of make-data", {COMPONENT: "update"}),
        ("remove the first step from other.yaml", {OTHER: "update"}),
        ("delete other.yaml", {OTHER: "delete"}),
        ("rename other.yaml to ntp", {OTHER: "delete", NTP: "create"}),
    ],
)
def test_a_simple_request_gets_the_file_that_it_names_and_no_question(request_, expected):
    plan = code_plan(SITE, request_)
    assert (files(plan), plan.questions, plan.checks) == (expected, (), ())


def test_only_a_name_that_nobody_chose_may_change():
    requests = [
        "a scenario named ntp",
        "a time sync scenario",
        "a scenario installing chrony",
        "a scenario like apply.yaml",
    ]
    assert [code_plan(SITE, text).files[0].renamable for text in requests] == [False, True, True, True]


def test_adding_a_host_edits_the_variables():
    assert files(code_plan(FLEET, "add worker-2 at 10.0.0.12 to the cluster")) == {VARS: "update"}
    assert list(files(code_plan(FLEET, "install chrony on worker-1")).values()) == ["create"]


def test_companions_are_the_anchors_own():
    assert set(code_plan(SITE, "edit apply.yaml").companions) == {VARS, "workflows/prepare.yaml", COMPONENT}
    assert set(code_plan(SITE, "edit other.yaml").companions) == {VARS, "workflows/prepare.yaml"}
    assert SCENARIO in code_plan(SITE, "delete base.yaml").companions


def test_which_file_is_asked_only_where_there_is_a_choice():
    assert files(code_plan(subject(workspace()), "tidy up", Intent.EDIT)) == {SCENARIO: "update"}
    plan = code_plan(SITE, "tidy up", Intent.EDIT)
    assert plan.open_questions[0].options == (SCENARIO, OTHER)
    assert files(answer(plan, SITE, {"target.file": "other"})) == {OTHER: "update"}
    with pytest.raises(DeckGitError, match="no file"):
        answer(plan, SITE, {"target.file": "../secret.yaml"})


def test_a_plan_points_to_the_component_that_does_it_already():
    assert code_plan(SITE, "a scenario that ensures the data directory").reuse == (COMPONENT,)


@pytest.mark.parametrize(
    ("request_", "questions", "large"),
    [
        ("air-gapped rhel9 single-node kubeadm workflow", [], False),
        ("RHEL9 단일 노드 kubeadm 워크플로 만들어줘", [], False),
        ("Create a scenario for a kubeadm cluster", [KIND, COUNT, ROLES, FAMILY], False),
        ("install kubernetes on three nodes with ubuntu22.04", [ROLES], True),
        ("HA kubernetes on rocky9", [COUNT, ROLES], True),
        ("마스터 1대, 워커 노드 2대로 쿠버네티스 클러스터 구축해줘", [FAMILY], True),
        ("3-node cluster on Ubuntu", [ROLES], True),
        ("3노드 클러스터 만들어줘", [ROLES, FAMILY], True),
        ("create a redis cluster", [], False),
        ("write a motd on a 3-node cluster", [], False),
        ("클러스터에 설치할 chrony", [], False),
        ("add a kubeadm scenario that resets a node", [], False),
        ("load the kernel modules for kubernetes", [], False),
        ("install the kubeadm binary", [], False),
        ("write a motd on the kubernetes cluster nodes", [], False),
        ("a scenario that upgrades the kubernetes cluster", [], False),
    ],
)
def test_only_what_a_new_cluster_lacks_is_asked(request_, questions, large):
    plan = code_plan(EMPTY, request_)
    assert (asked(plan), is_large(plan)) == (questions, large)


def test_what_the_workspace_says_is_not_asked_and_the_request_beats_it():
    assert asked(code_plan(FLEET, "a kubeadm cluster")) == [FAMILY]
    assert code_plan(FLEET, "a single-node kubeadm cluster").facts == {KIND: "single-node"}


def test_answers_become_checks_and_a_revision_replaces_them():
    answers = {KIND: "multi-node", COUNT: "3", ROLES: "1cp-2workers", FAMILY: "Ubuntu"}
    plan = answer(code_plan(EMPTY, "a kubeadm cluster"), EMPTY, answers)
    assert [each.model_dump() for each in plan.checks] == [
        {"type": "os", "family": "debian"},
        {"type": "step", "kind": "InitKubeadm", "hosts": 1},
        {"type": "step", "kind": "JoinKubeadm", "hosts": 2},
        {"type": "hosts", "count": 3},
    ]
    assert answer(plan, EMPTY, {}).digest == plan.digest
    revised = amend(plan, EMPTY, "make it a single node")
    assert (revised.checks, asked(revised), {each.role for each in revised.phases}) == (plan.checks[:2], [], {"node"})


@pytest.mark.parametrize(
    ("answers", "cause"),
    [
        ({KIND: "single-node", COUNT: "3"}, "do not fit together"),
        ({KIND: "ha", ROLES: "1cp-workers"}, "do not fit together"),
        ({FAMILY: "windows"}, "rhel, debian"),
        ({COUNT: "-1"}, "does not answer"),
        ({"topology.knd": "ha"}, "did you mean topology.kind"),
    ],
)
def test_a_bad_answer_names_its_cause(answers, cause):
    with pytest.raises(DeckGitError, match=cause):
        answer(code_plan(EMPTY, "a kubeadm cluster"), EMPTY, answers)


def test_a_revision_adds_the_files_that_it_names():
    plan = amend(code_plan(SITE, "make /opt/a"), SITE, "call it ntp, and edit other.yaml too")
    assert files(plan) == {NTP: "create", OTHER: "update"}


@pytest.mark.parametrize(
    ("text", "new_one_stays"),
    [
        ("in the apply scenario", False),
        ("I'd like it at the end of apply.yaml", False),
        ("apply 시나리오에 넣어줘", False),
        ("change the apply scenario too", True),
        ("make it like the apply scenario", True),
    ],
)
def test_a_scenario_that_a_revision_names_takes_the_place_of_an_unnamed_one(text, new_one_stays):
    vague = code_plan(SITE, "make /opt/a")
    assert files(amend(vague, SITE, text)) == (files(vague) if new_one_stays else {}) | {SCENARIO: "update"}


def test_a_plan_holds_no_secret_and_no_hidden_text():
    plan = code_plan(SITE, "log in with password=hunter2-x9 \u202eand {{ .vars.x }}\r\n")
    assert plan.request == "log in with password=*** and {{ .vars.x }}"


READER = "workflows/scenarios/reader.yaml"
SHOP = subject(
    FILES
    | {
        VARS: "dataDir: /a\ngreeting: hi\nupgradePauseImage: pause:3.9\n",
        READER: scenario("r1", path="/{{ .vars.greeting }}"),
    }
)


@pytest.mark.parametrize(
    "request_",
    ["change the pause image", "Could you change greeting to bye?", "set the greeting to bye", "pause 이미지를 바꿔줘"],
)
def test_a_change_goes_to_the_file_that_holds_the_thing(request_):
    plan = code_plan(SHOP, request_)
    assert (files(plan), plan.questions) == ({VARS: "update"}, ())


def test_what_reads_a_variable_may_change_with_it_unless_the_request_names_the_file():
    assert READER in code_plan(SHOP, "rename the variable greeting to banner").companions
    assert READER not in code_plan(SHOP, "change the greeting in vars.yaml").companions
    assert SCENARIO in code_plan(SHOP, "split the base component").companions


def test_a_step_is_added_to_a_scenario_that_is_there():
    assert files(code_plan(subject(workspace()), "add a step that writes /etc/motd")) == {SCENARIO: "update"}
    assert asked(code_plan(SITE, "add a step that writes /etc/motd")) == ["target.file"]


def test_mending_the_errors_covers_every_file_that_has_one():
    site = subject(FILES | {OTHER: scenario("aa", kind="Nope"), NTP: scenario("bb", kind="Nope")})
    assert files(code_plan(site, "fix the lint errors")) == {OTHER: "update", NTP: "update"}


def test_a_new_scenario_is_not_forced_on_a_request_that_asks_for_none():
    assert {VARS, OTHER} <= set(code_plan(SITE, "make other also install socat").files[0].instead)
    assert code_plan(SITE, "a scenario that installs socat").files[0].instead == ()
    assert code_plan(SITE, "install socat", Intent.CREATE).files[0].instead == ()
