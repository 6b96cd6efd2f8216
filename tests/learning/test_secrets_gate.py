"""Every key here is made up when the test runs."""

import random
import socket
import string

import pytest

from loopr_lab.learning import Add, Proposal, Remove, Replace, no_secrets_gate

draw = random.Random(1)


def noise(length, alphabet=string.ascii_letters + string.digits):
    return "".join(draw.choices(alphabet, k=length))


def decision(op):
    return no_secrets_gate()(Proposal("memory", op, "seen", 1.0)).value


SECRETS = {
    "aws": f"Use AKIA{noise(16, string.ascii_uppercase)} for uploads.",
    "github": f"Push with ghp_{noise(36)}  # pragma: allowlist secret",
    "anthropic": f"The key is `sk-ant-api03-{noise(93)}AA`.",
    "openai": f"(sk-proj-{noise(48)})",
    "letters only": f"hf_{noise(34, string.ascii_letters)}",
    "slack": f"xoxb-1234567890-1234567890123-{noise(24)}",
    "bearer": f"Send Authorization: Bearer {noise(40)}",
    "hex": f"Deploy with {noise(32, '0123456789abcdef')}",
    "url": "The database is postgres://app:tulip@db.test/app",
    "private key": "First line\n-----BEGIN RSA PRIVATE" + " KEY-----",
    "unquoted": "export DB_PASSWORD=swordfish",
    "sentence": "The admin Password is tulip42.",
    "portuguese": "A senha do painel é tulipa42",
    "a word": "The Wi-Fi password for guests is swordfish. Ask at the desk.",
    "a word in Portuguese": "A senha é peixe-espada",
    "hex after a prefix": f"Call it with sk-or-v1-{noise(64, '0123456789abcdef')}",
    "url with no user": "The cache is redis://:tulip@cache.test",
    "curl": "Check it with curl -s -u admin:tulip localhost",
    "mysql": "Load it with mysql -uroot -ptulip app",
    "short bearer": "Send Authorization: Bearer ab12xy9q",
    "key in Portuguese": "A chave da API é ab12xy9q",
    "token": "TOKEN=ab12xy",
    "invisible": "The pass\u200bword is tulip42",
}


@pytest.mark.parametrize("kind", SECRETS)
def test_a_secret_is_refused_unquoted_and_offline_and_can_be_taken_out(kind, monkeypatch):
    lookups = []
    monkeypatch.setattr(socket, "getaddrinfo", lambda *address: lookups.append(address) or [])
    note = SECRETS[kind]
    assert (
        decision(Add(note)).reason == decision(Replace("a", note)).reason == "looks like a secret"
    )
    assert decision(Remove(note)).approved
    assert decision(Replace(note, "Ask the owner")).approved
    assert not lookups


@pytest.mark.parametrize(
    "note",
    [
        "Run pytest -q tests/test_calculator_edge_cases.py first",
        "Never store the password in the repository",
        "The API key comes from OPENAI_API_KEY; set API_KEY=$API_KEY in .env",
        "The password is kept in the vault, and is never logged.",
        "The token budget is 392000 a cycle",
        "Use curl -u admin:$PASS, and mysql -u root -p app",
        "max_tokens=4096 is enough",
        "Commit 27f05ae fixed longrun/2027-01-02-speed-up-parser/state.md",
        "E0002 won: 19.3% to 29.3%, on Python 3.11.7",
    ],
)
def test_an_ordinary_note_passes(note):
    assert decision(Add(note)).approved


def test_a_long_note_is_read_to_its_end():
    assert decision(Add("password" * 2000)).approved
    assert not decision(Add("All is well. " * 2000 + SECRETS["sentence"])).approved
