"""Made-up paths, so that a lesson's schedule files look the same on every machine."""

import os
import sys
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from unittest.mock import patch

VARIABLES = {"PATH": "/usr/bin", "XDG_STATE_HOME": "/srv/state", "CODEX_BIN": ""}


@contextmanager
def example_machine() -> Iterator[None]:
    with patch.dict(os.environ, VARIABLES), patch.object(sys, "executable", "/srv/venv/bin/python"):
        yield


def print_wrapped(text: str) -> None:
    """Break long commands between words, where a notebook would break them anywhere."""
    for line in text.splitlines():
        print(textwrap.fill(line, 88, subsequent_indent="    ", break_on_hyphens=False))
