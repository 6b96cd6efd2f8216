"""Pieces of fake agents and of settings, shared by the loop's tests."""

import shlex

from loopr_lab.longrun import Ending

CHECK = "grep -q split words.py\n"
STUB = "def count_words(text): "


def write(name, code):
    return f"printf '%s\\n' {shlex.quote(code)} > {name}\n"


def using(command):
    return {"TESTE_RAPIDO": command, "TESTE_FINAL": command}


def assert_doubted(run):
    """The runner's exit code was 0, so a loop that trusted it would have been fooled."""
    assert run.ending == Ending.CYCLE_CAP
    assert "the tests exited 0, which does not count" in str(run)
