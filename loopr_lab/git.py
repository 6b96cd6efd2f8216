"""The one place that runs git."""

import os
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from loopr_lab.errors import LooprError
from loopr_lab.language import _

# For commits that must succeed whatever the user has, or has not, configured.
IDENTITY = {
    "GIT_AUTHOR_NAME": "loopr",
    "GIT_AUTHOR_EMAIL": "loopr@localhost",
    "GIT_COMMITTER_NAME": "loopr",
    "GIT_COMMITTER_EMAIL": "loopr@localhost",
}
SELF_CONTAINED = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1", **IDENTITY}
# No hook, file monitor or background upkeep runs because of a command of ours.
QUIET = (f"core.hooksPath={os.devnull}", "core.fsmonitor=false", "maintenance.auto=false")


class GitError(LooprError):
    """A git command failed."""


@dataclass(frozen=True)
class Git:
    """Runs git in `folder`, without inherited GIT_* variables, which could point elsewhere."""

    folder: Path
    env: Mapping[str, str] = field(default_factory=dict)
    settings: tuple[str, ...] = ()  # Each is "name=value", and outranks the configuration.

    def __call__(self, *args: str | Path, stdin: bytes = b"") -> str:
        """The command's output as text, without its last line end."""
        return os.fsdecode(self.output(*args, stdin=stdin)).removesuffix("\n")

    def paths(self, *args: str | Path) -> list[str]:
        """The items that a command lists with -z."""
        return self(*args).split("\0")[:-1]

    def answer(self, *args: str | Path) -> str:
        """The output of a question, or nothing if git has no answer."""
        done = self.attempt(*args)
        return "" if done.returncode else os.fsdecode(done.stdout).removesuffix("\n")

    def output(self, *args: str | Path, stdin: bytes = b"") -> bytes:
        done = self.attempt(*args, stdin=stdin)
        if done.returncode:
            cause = os.fsdecode(done.stderr or done.stdout).strip()
            raise GitError(
                _(
                    "git {command} failed in {folder}: {cause}",
                    command=args[0],
                    folder=self.folder,
                    cause=cause,
                )
            )
        return done.stdout

    def attempt(self, *args: str | Path, stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
        """Run a command whose exit code is an answer, not an error."""
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("GIT_")}
        options = [word for setting in (*QUIET, *self.settings) for word in ("-c", setting)]
        try:
            return subprocess.run(
                ["git", "-C", self.folder, *options, *args],
                input=stdin,
                capture_output=True,
                env={**inherited, **self.env},
                check=False,
            )
        except FileNotFoundError:
            raise GitError(_("git is not installed, or is not on PATH")) from None
