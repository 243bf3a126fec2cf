import pytest

from deck_git.ask.routes import classify
from tests.ask.sites import subject


@pytest.mark.parametrize(
    ("text", "route"),
    [
        ("What does WriteFile do?", "question"),
        ("how do I add a user?", "question"),
        ("Sysctl", "question"),
        ("파일을 어떻게 생성하나요?", "question"),
        ("what does the apply scenario do?", "explain"),
        ("apply 시나리오 설명해줘", "explain"),
        ("Please REVIEW my workflows", "review"),
        ("plan a kubeadm cluster", "plan"),
        ("Can you add a scenario for ntp?", "draft"),
        ("single-node kubeadm on rhel9", "draft"),
        ("chrony 설치해줘", "draft"),
        ("add a step to other.yaml", "refine"),
        ("I need a scenario that installs chrony", "draft"),
        ("write a plan file to /etc/plan", "draft"),
        ("in the apply scenario, wait for port 22", "refine"),
        ("In Deck, what is a phase", "question"),
        ("chrony", None),
    ],
)
def test_the_wording_decides_the_route(text, route):
    assert classify(subject(), text, None) == route
