"""Made-up paths, so that a lesson's schedule files look the same on every machine."""

import os
import sys
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from unittest.mock import patch

PYTHON = "/srv/venv/bin/python"
VARIABLES = {"PATH": "/usr/bin", "XDG_STATE_HOME": "/srv/state"}


@contextmanager
def example_machine() -> Iterator[None]:
    with patch.dict(os.environ, VARIABLES, clear=True), patch.object(sys, "executable", PYTHON):
        yield


def print_wrapped(text: str) -> None:
    """Break long commands between words, where a notebook would break them anywhere."""
    for line in text.splitlines():
        print(textwrap.fill(line, 88, subsequent_indent="    ", break_on_hyphens=False))
