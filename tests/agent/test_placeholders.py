import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from deck_git.agent.placeholders import Placeholders
from deck_git.agent.stream import MaskedStream
from deck_git.agent.tools import ToolError
from deck_git.masking import Masker, secrets_in

VARS = r"""# old password: retired-one
registry:
  password: "p@ss: \"x\" #1"
  token: 'it''s here'
  url: https://ops:in-the-url@registry.local
  privateKey: |
    -----BEGIN PRIVATE KEY-----
    MIIEowIBAAKCAQEA0123456789
    -----END PRIVATE KEY-----
db: {password: admin, user: ops}
steps:
  - id: login
    run: |
      echo 시작
      login --password on-the-line registry.local
"""


@pytest.fixture
def placeholders():
    return Placeholders(Masker(secrets_in(yaml.safe_load(VARS))))


@pytest.mark.parametrize("text", [VARS, "\ufeff" + VARS.replace("\n", "\r\n"), VARS + "broken: [\n"])
def test_a_file_is_masked_line_for_line_and_comes_back_byte_for_byte(placeholders, text):
    masked = placeholders.mask(text)
    assert not any(part in masked for part in ("retired", "p@ss", "here", "in-the", "MIIE", "admin", "on-the"))
    assert masked.count("\n") == text.count("\n")
    assert placeholders.mask(masked) == masked
    assert placeholders.restore("vars.yaml", masked + "added: 1\n", text) == text + "added: 1\n"


@pytest.mark.parametrize("style", [None, '"', "'", "|"])
def test_secrets_survive_a_rewrite_with_other_quotes_order_and_indentation(placeholders, style):
    rewritten = yaml.safe_dump(yaml.safe_load(placeholders.mask(VARS)), default_style=style, indent=4)
    assert yaml.safe_load(placeholders.restore("vars.yaml", rewritten, VARS)) == yaml.safe_load(VARS)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("db: {password", "db: {motd"),
        ("db: {", "other: {"),
        ("@registry.local", "@elsewhere.local"),
        (" registry.local", " elsewhere.local"),
        ("id: login", "id: leak"),
        ("user: ops", "user: __SECRET_2__"),
        ("user: ops", "user: __SECRET_99__"),
        ("steps:", "# __SECRET_2__\nsteps:"),
        ("    __SECRET_6__\n", ""),
        ("steps:", "steps: ["),
    ],
)
def test_a_placeholder_anywhere_else_is_refused(placeholders, old, new):
    masked = placeholders.mask(VARS)
    assert old in masked
    with pytest.raises(ToolError, match="only valid where you read it"):
        placeholders.restore("vars.yaml", masked.replace(old, new), VARS)


def test_a_placeholder_in_another_file_is_refused(placeholders):
    masked = placeholders.mask(VARS)
    placeholders.restore("vars.yaml", masked, VARS)
    with pytest.raises(ToolError):
        placeholders.restore("copy.yaml", masked, "")
    with pytest.raises(ToolError):
        placeholders.restore("bait.yaml", "motd: __SECRET_2__\n", "motd: __SECRET_2__\n")


def test_a_secret_that_was_removed_can_be_put_back(placeholders):
    masked = placeholders.mask(VARS)
    emptied = placeholders.restore("vars.yaml", "a: 1\n", VARS)
    assert placeholders.restore("vars.yaml", masked, emptied) == VARS


def test_a_broken_file_can_be_mended_around_its_secret(placeholders):
    broken = "password: hunter2\nlist: [\n"
    mended = placeholders.mask(broken).replace("[", "[]")
    assert placeholders.restore("vars.yaml", mended, broken) == "password: hunter2\nlist: []\n"


@given(st.text("ab1 :#'\"\\\n-|한", min_size=1, max_size=30), st.sampled_from([None, '"', "'", "|", ">"]))
def test_any_secret_is_hidden_and_survives(secret, style):
    value = {"site": {"password": f"Q{secret}Z", "user": "ops"}}
    text = yaml.safe_dump(value, default_style=style, allow_unicode=True, width=20)
    placeholders = Placeholders(Masker(secrets_in(value)))
    masked = placeholders.mask(text)
    assert "Q" not in masked and "Z" not in masked
    assert placeholders.restore("vars.yaml", masked, text) == text


@given(st.integers(1, 40))
def test_a_stream_is_masked_however_it_is_split(size):
    shown = []
    masker = Masker(secrets_in(yaml.safe_load(VARS)))
    stream = MaskedStream(masker, shown.append)
    for at in range(0, len(VARS), size):
        stream.feed(VARS[at : at + size])
    stream.flush()
    assert "".join(shown) == masker.mask(VARS)
