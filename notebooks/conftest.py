"""Lets `pytest --nbval` check the lessons as they are, away from your own work."""

import tempfile
from pathlib import Path

import pytest


def pytest_configure(config):
    if not config.option.nbval_sanitize_with:
        config.option.nbval_sanitize_with = str(Path(__file__).with_name("nbval.cfg"))

    private = tempfile.TemporaryDirectory()
    environment = pytest.MonkeyPatch()
    environment.setenv("LOOPR_PROGRESS", str(Path(private.name, "progress.json")))
    environment.setenv("LOOPR_THROWAWAY_WORK", "1")
    environment.setenv("XDG_STATE_HOME", private.name)
    environment.setenv("TMPDIR", private.name)
    config.add_cleanup(private.cleanup)
    config.add_cleanup(environment.undo)
