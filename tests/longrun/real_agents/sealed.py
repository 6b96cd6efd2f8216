"""The only way that the tests start codex or claude: this checkout's copies, with no network.

The environment is built from nothing, the home and config folders are new, and telemetry is off.
"""

import json
import shutil
import subprocess
import sys
from pathlib import Path

from loopr_lab.supervisor import run_once
from tests.longrun.real_agents import model_server

ROOT = Path(__file__).parents[3]
PACKAGES = ROOT / ".ci/tools/node_modules"
PROGRAMS = {
    "codex": "@openai/codex-linux-*/vendor/*/bin/codex",
    "claude": "@anthropic-ai/claude-code-linux-*/claude",
}
# As ourselves: a pretended root would meet the real one's folders in /tmp and /var/tmp.
UNSHARE = ["unshare", "--map-current-user", "--keep-caps", "--net"]
URL = f"http://127.0.0.1:{model_server.PORT}"
CODEX_CONFIG = f"""\
model = "scripted"
model_provider = "local"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features.plugins = false

[model_providers.local]
name = "local"
base_url = "{URL}/v1"
wire_api = "responses"
"""
CLAUDE_VARIABLES = {
    "ANTHROPIC_BASE_URL": URL,
    "ANTHROPIC_API_KEY": "made-up",
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL": "1",
    "DISABLE_TELEMETRY": "1",
}


def what_is_missing():
    for name, pattern in PROGRAMS.items():
        if not any(PACKAGES.glob(pattern)):
            return f"{name} is not installed in .ci/tools; .ci/run installs it"
    if not (shutil.which("unshare") and shutil.which("ip")):
        return "codex and claude run only in a network namespace, which needs unshare and ip"
    if subprocess.run([*UNSHARE, "true"], capture_output=True).returncode:
        return "codex and claude run only in a network namespace, and none can be made here"
    return ""


class Sealed:
    def __init__(self, folder):
        self.folder = folder
        for name in ("bin", "home", "tmp", "codex", "claude"):
            (folder / name).mkdir(parents=True)
        for name, pattern in PROGRAMS.items():
            (folder / "bin" / name).symlink_to(next(PACKAGES.glob(pattern)))
        (folder / "codex/config.toml").write_text(CODEX_CONFIG)
        self.env = {
            "PATH": f"{folder / 'bin'}:{Path(sys.executable).parent}:/usr/bin:/bin:/usr/sbin:/sbin",
            "HOME": str(folder / "home"),
            "TMPDIR": str(folder / "tmp"),
            "CODEX_HOME": str(folder / "codex"),
            "CLAUDE_CONFIG_DIR": str(folder / "claude"),
            **CLAUDE_VARIABLES,
        }

    def run(self, replies, *command, seconds=240, **options):
        """Run `command` beside a model that gives these replies."""
        script = self.folder / "script.json"
        script.write_text(json.dumps(replies))
        server = [sys.executable, model_server.__file__, script]
        return run_once([*UNSHARE, *server, *command], env=self.env, seconds=seconds, **options)

    @property
    def requests(self):
        return json.loads((self.folder / "requests.json").read_text())
