"""The copy in which the tests run. It holds one commit, and nothing that a run left behind."""

import os
import shutil
from collections.abc import Iterable
from stat import S_ISDIR

from loopr_lab.longrun.checkout import Checkout
from loopr_lab.longrun.folders import is_plain_file, remove, scan
from loopr_lab.supervisor import Finished


class CleanCheckout(Checkout):
    _files: dict[str, os.stat_result]

    def prepare(
        self, commit: str, left_out: Iterable[str], turn: tuple[float, float], is_hidden: bool
    ) -> Finished | None:
        """Returns SETUP's run if that failed."""
        self.remove_held_out()  # A plain `pytest` would collect it, and the agent gets that output.
        if failed_setup := self.switch(commit):
            return failed_setup
        for path in left_out:
            remove(self.root / path)
        if is_hidden and self.environment.held_out:
            self.environment.copy(self.environment.held_out, self.root)
        self._files = scan(self.root)
        if any(turn[0] <= status.st_ctime <= turn[1] for status in self._files.values()):
            self.is_filled = False  # The agent found its way here.
            return self.prepare(commit, left_out, (0, 0), is_hidden)
        return None

    def differences(self) -> tuple[set[str], set[str]]:
        """The paths that are new since `prepare`, and those that were changed or deleted."""
        now = scan(self.root)
        changed = {
            path
            for path, was in self._files.items()
            if not (status := now.get(path))
            # No program can set a file's ctime back. A folder's only tells of what is in it.
            or (status.st_ctime_ns != was.st_ctime_ns and not S_ISDIR(status.st_mode & was.st_mode))
        }
        return now.keys() - self._files.keys(), changed

    def clean(self, new: set[str], changed: set[str]) -> None:
        """Git restores the commit's files in `prepare`. The environment's are copied again."""
        for path in sorted(new | changed):
            remove(self.root / path)
        for path in sorted(filter(self.is_environment, changed)):
            original, was = self.repository.top / path, self._files[path]
            if is_plain_file(original) and original.stat().st_mtime_ns == was.st_mtime_ns:
                (self.root / path).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(original, self.root / path)
            else:  # SETUP made it, or the person has changed it since.
                self.is_filled = False
