import json
import re

import pytest

from deck_git.deck.catalog import KINDS
from deck_git.report.kinds import kind_as_text


@pytest.mark.parametrize("name", ["CheckKubernetesCluster", "checkkubernetescluster", "CheckCluster", "check-cluster"])
def test_a_kind_is_found_in_any_case_and_by_its_old_name(folder, name):
    assert json.loads(folder.deck_git("schema", name, "--format", "json").stdout)["name"] == "CheckKubernetesCluster"


@pytest.mark.parametrize(
    ("name", "advice"),
    [("WirteFile", "did you mean WriteFile?"), ("Kubeadm", "InitKubeadm, JoinKubeadm"), ("", "the kinds are Check")],
)
def test_any_other_name_gets_the_choices(folder, name, advice):
    done = folder.deck_git("schema", name)
    assert (done.returncode, done.stdout) == (2, "")
    assert advice in done.stderr


def test_a_kind_shows_types_choices_defaults_and_which_fields_go_together(folder):
    shown = folder.deck_git("schema", "ConfigureRepository").stdout
    assert "\n  repositories (list of map, required): " in shown
    assert "\n    type (deb|deb-src, default deb): " in shown
    assert "With format: rpm, needs repositories[].id." in shown
    assert "Outputs to register: path (string)." in shown


@pytest.mark.parametrize("kind", KINDS.values(), ids=KINDS)
def test_the_text_of_a_kind_leaves_out_no_field(kind):
    described = re.findall(r'"(\w+)": \{"description"', json.dumps(kind.spec))
    fields = {name for name in described if name not in ("items", "additionalProperties")}
    assert fields <= set(re.findall(r"(?m)^ +(\w+) \(", kind_as_text(kind)))


def test_the_list_has_every_kind(folder):
    shown = folder.deck_git("schema", "--list").stdout
    assert all(f"\n  {name}: " in shown for name in KINDS)
    listed = json.loads(folder.deck_git("schema", "--list", "--format", "json").stdout)
    assert [kind["name"] for kind in listed["kinds"]] == list(KINDS)
