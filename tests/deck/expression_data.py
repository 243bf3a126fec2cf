"""The variables that the template and condition tests read."""

from deck_git.deck.values import Timestamp, Unknown, WrittenFloat, WrittenInt


def date(day):
    return Timestamp(day, f"{day}T00:00:00Z", f"{day} 00:00:00 +0000 UTC")


DATA = {
    "vars": {
        "name": "edge",
        "empty": "",
        "korean": "한글",
        "on": True,
        "off": False,
        "count": 3,
        "zero": 0,
        "huge": 2**64 - 1,
        "ratio": WrittenFloat(0.5, "0.5"),
        "version": WrittenFloat(1.3, "1.30"),
        "million": WrittenFloat(1e6, "1000000.0"),
        "mode": WrittenInt(493, "0755"),
        "thousand": WrittenInt(1000, "1_000"),
        "day": date("2024-01-02"),
        "later": date("2025-01-02"),
        "nothing": None,
        "list": ["a", "b", "c"],
        "none": [],
        "mixed": [1, None, {"k": 1.5}],
        "cluster": {"port": 6443, "name": "lab"},
        "nodes": [{"name": "cp1", "ip": "10.0.0.1"}, {"name": "w1"}],
        "a-b": "dash",
        "image": "pause:{{ .vars.name }}",
    },
    "runtime": {
        "ok": Unknown("bool", "<ok>"),
        "answer": Unknown("string", "<answer>"),
        "files": Unknown("list", "<files>"),
        "input": Unknown("any", "<input>"),
        "os": {"id": Unknown("string", "<id>", frozenset({"ubuntu"})), "family": "rhel"},
    },
    "context": {"command": "apply"},
}
