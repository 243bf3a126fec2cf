import json

import pytest

from deck_git.lint.registry import all_rules


def test_the_list_has_every_rule(folder):
    shown = folder.deck_git("rules").stdout
    listed = json.loads(folder.deck_git("rules", "--format", "json").stdout)["rules"]
    assert all_rules().keys() <= {rule["id"] for rule in listed}
    assert all(f"\n  {rule['id']} " in shown for rule in listed)


@pytest.mark.parametrize("name", ["var-undefined", "VAR_UNDEFINED"])
def test_a_rule_is_explained_with_its_example(folder, name):
    shown = folder.deck_git("rules", name).stdout
    assert shown.startswith("var-undefined: blocking, stage dry-run\n")
    assert all_rules()["var-undefined"].example in shown


def test_the_files_in_json_fail_and_pass_as_they_say(folder):
    rule = json.loads(folder.deck_git("rules", "var-undefined", "--format", "json").stdout)
    assert "[var-undefined]" in folder.write(rule["failing"]).deck_git("lint").stdout
    assert folder.write(rule["passing"]).deck_git("lint").returncode == 0


@pytest.mark.parametrize(("name", "advice"), [("var-undefind", "did you mean var-undefined"), ("zzz", "lists them")])
def test_an_unknown_rule_gets_the_nearest(folder, name, advice):
    done = folder.deck_git("rules", name)
    assert (done.returncode, done.stdout) == (2, "")
    assert advice in done.stderr
