import shutil

import pytest

from tests.browser.lab import BROWSER, running_lab


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    if BROWSER is None:
        pytest.skip("no browser: install chromium, or name one in LOOPR_BROWSER")
    with running_lab(tmp_path_factory.mktemp("lab")) as lab:
        yield lab


@pytest.fixture
def lab(server):
    yield server
    if server.page.url != "about:blank":
        server.stop_kernels()
    (server.folder / "notebooks/progress.json").unlink(missing_ok=True)
    shutil.rmtree(server.folder / "notebooks/my-work", ignore_errors=True)
