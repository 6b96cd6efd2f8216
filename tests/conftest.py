import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from loopr_lab.language import speaking

ROOT = Path(__file__).parents[1]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def private_home(tmp_path_factory, monkeypatch):
    """No test sees the user's git identity, state folder or course progress."""
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(home / ".config"))
    monkeypatch.setenv("XDG_STATE_HOME", str(home / ".local/state"))
    monkeypatch.setenv("LOOPR_PROGRESS", str(home / "progress.json"))
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("LOOPR_THROWAWAY_WORK", "1")
    monkeypatch.setattr("loopr_lab.course.kit.panel.DOUBLE_CLICK_SECONDS", 0)
    monkeypatch.setenv("LOOPR_LANGUAGE", "en")
    with speaking(None):
        yield home


@pytest.fixture
def loopr():
    """Run the `loopr` command as a real process."""

    def run(*args, timeout=120, **options):
        command = [sys.executable, "-m", "loopr_lab", *map(str, args)]
        done = subprocess.run(command, capture_output=True, text=True, timeout=timeout, **options)
        assert "Traceback" not in done.stderr, done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def example_csv():
    return ROOT / "data" / "execucoes.csv"


@pytest.fixture(scope="session")
def reference_data():
    """The published data files, which are not part of this repository."""
    if not (folder := os.environ.get("LOOPR_REFERENCE_DATA")):
        pytest.skip("LOOPR_REFERENCE_DATA does not name the published data files")
    return Path(folder)
