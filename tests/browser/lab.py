"""A real JupyterLab, started by `loopr lab` on loopback and driven in headless Chromium."""

import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from socket import create_connection

from playwright.sync_api import Page, expect, sync_playwright

NAMES = (os.environ.get("LOOPR_BROWSER", "chromium"), "chromium-browser", "google-chrome")
BROWSER = next(filter(None, map(shutil.which, NAMES)), None)
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
PATIENCE_MS = 120_000
# Without windowing every cell is in the page, so a test can find it without scrolling.
SETTINGS = {
    "notebook-extension/tracker": {"windowingMode": "none"},
    "apputils-extension/notification": {"fetchNews": "false"},
}
KERNEL_IS_IDLE = """() =>
    window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status === 'idle'"""

expect.set_options(timeout=30_000)


def option(cell, text):
    """The numbered button beside an option; its tooltip is the option's text."""
    return cell.get_by_title(text, exact=True).first


@dataclass
class Lab:
    page: Page
    server: dict
    folder: Path

    @property
    def notebook(self):
        return self.page.locator(".jp-NotebookPanel:visible .jp-Notebook")

    def open(self, lesson):
        """Open a lesson alone, with a kernel, and return its part of the page."""
        url, token = self.server["url"], self.server["token"]
        self.page.goto(f"{url}lab/tree/notebooks/{lesson}.ipynb?token={token}&reset")
        self.page.wait_for_function(KERNEL_IS_IDLE)
        return self.notebook

    def command(self, name, **arguments):
        script = "async ([n, a]) => { await window.jupyterapp.commands.execute(n, a) }"
        self.page.evaluate(script, [name, arguments])

    def run(self, lesson):
        self.open(lesson)
        return self.run_all()

    def run_all(self):
        self.command("notebook:run-all-cells")
        self.page.wait_for_function(KERNEL_IS_IDLE)
        expect(self.notebook.get_by_text("Loading widget...")).to_have_count(0)
        return self.notebook

    def cell(self, code):
        """The first code cell whose source contains `code`."""
        editor = self.page.locator(".jp-InputArea", has_text=code)
        return self.page.locator(".jp-NotebookPanel:visible .jp-CodeCell", has=editor).first

    def slider(self, cell, label):
        return cell.locator(".widget-slider", has_text=label).get_by_role("slider")

    def choose_by_keyboard(self, dropdown, key):
        """JupyterLab takes the arrow keys for itself until Space has opened the list."""
        dropdown.focus()
        for each in ("Space", key, "Enter"):
            self.page.keyboard.press(each)

    def type_number(self, cell, label, text):
        """Type into the box beside a slider."""
        cell.get_by_placeholder(label, exact=True).fill(text)
        self.page.keyboard.press("Enter")

    def pause(self):
        """Wait until a click no longer counts as the rest of a double click."""
        self.page.wait_for_function(KERNEL_IS_IDLE)
        self.page.wait_for_timeout(700)

    def stop_kernels(self):
        self.page.evaluate("() => window.jupyterapp.serviceManager.sessions.shutdownAll()")


@contextmanager
def running_lab(home, python=sys.executable, language="en"):
    """Copy the course to `home`/course, and keep all of Jupyter's own files under `home`."""
    for name, values in SETTINGS.items():
        path = home / "settings/@jupyterlab" / f"{name}.jupyterlab-settings"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(values))
    env = {
        **{key: value for key, value in os.environ.items() if not key.startswith("LOOPR_")},
        "XDG_STATE_HOME": str(home / "state"),
        "JUPYTER_DATA_DIR": str(home / "jupyter"),
        "JUPYTER_RUNTIME_DIR": str(home / "runtime"),
        "JUPYTERLAB_SETTINGS_DIR": str(home / "settings"),
        "JUPYTERLAB_WORKSPACES_DIR": str(home / "workspaces"),
    }
    options = [
        "--no-browser",
        "--port=0",
        "--LabApp.expose_app_in_browser=True",
        "--LabApp.extension_manager=readonly",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]
    command = [python, "-m", "loopr_lab", "lab", "course", "--language", language, "--", *options]
    with (home / "server.log").open("w") as log:
        server = subprocess.Popen(command, cwd=home, env=env, stdout=log, stderr=log)
    try:
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=BROWSER, args=OFFLINE)
            page = browser.new_page(viewport={"width": 1280, "height": 720})
            page.set_default_timeout(PATIENCE_MS)
            yield Lab(page, _server_details(server, home), home / "course")
    finally:
        server.terminate()
        server.wait(60)


def _server_details(server, home):
    for _ in range(PATIENCE_MS // 100):
        log = (home / "server.log").read_text()
        assert server.poll() is None, log
        if "is running at" in log:
            details = json.loads((home / "runtime" / f"jpserver-{server.pid}.json").read_text())
            with suppress(ConnectionError), create_connection(("127.0.0.1", details["port"])):
                return details  # Jupyter says so a moment before it listens
        time.sleep(0.1)
    raise TimeoutError(log)
