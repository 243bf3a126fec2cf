import pytest

from deck_git.ask.planning import make_plan, revise
from tests.ask.sites import NTP, OTHER, model_at, subject
from tests.model_server import failure

SITE = subject()


def proposal(*paths, **fields):
    return {"summary": "Sync", "files": [{"path": path, "action": "create", "purpose": "p"} for path in paths]} | fields


def test_a_model_fills_in_the_plan_and_code_corrects_it(model_server):
    model_server.script(proposal(NTP, OTHER, steps=["ManageService", "Invented"]))
    plan = make_plan(SITE, "keep the clocks in sync", model_at(model_server)).plan
    assert [(file.path, file.action) for file in plan.files] == [(NTP, "create"), (OTHER, "update")]
    assert (plan.author, [check.kind for check in plan.checks]) == ("model", ["ManageService"])


def test_a_model_cannot_drop_a_named_file_a_question_or_a_check(model_server):
    model_server.script(then=proposal("workflows/components/x.yaml"))
    request = "a kubeadm cluster, in a scenario named ntp"
    plan, by_code = (make_plan(SITE, request, model).plan for model in (model_at(model_server), None))
    plan = revise(SITE, plan, "edit other.yaml too", model_at(model_server)).plan
    assert {NTP, OTHER} <= {file.path for file in plan.files}
    assert (plan.questions, plan.checks) == (by_code.questions, by_code.checks)


@pytest.mark.parametrize(
    "reply", ["prose", proposal(), proposal("../x.yaml"), proposal(".deck-git.yaml"), failure(401)]
)
def test_an_unusable_reply_gives_the_plan_that_code_makes(model_server, reply):
    model_server.script(then=reply)
    planned = make_plan(SITE, "a scenario named ntp", model_at(model_server))
    assert planned.plan == make_plan(SITE, "a scenario named ntp", None).plan
    assert "no usable plan" in planned.notice


def test_a_scenario_that_code_made_up_gives_way_to_the_models_edit(model_server):
    model_server.script(proposal("workflows/vars.yaml"))
    plan = make_plan(SITE, "add socat to the packages", model_at(model_server)).plan
    assert [(file.path, file.action) for file in plan.files] == [("workflows/vars.yaml", "update")]
